// Checks that a program is well-formed, without running it. The reference interpreter finds the
// rest, such as shapes that do not broadcast.
#pragma once

#include <string_view>

#include "ir/program.h"

namespace viewfuzz {

// Throws InvalidProgram unless every op fits its schema, every reference points backwards and every
// input lies inside its buffer.
void check_structure(const Program& program);

// Throws InvalidProgram, naming the place, unless the text is a well-formed program.
Program program_from_json(std::string_view text);

}  // namespace viewfuzz
