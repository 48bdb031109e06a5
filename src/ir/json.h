// The program file format; docs/formats.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "ir/program.h"

namespace viewfuzz {

inline constexpr int kProgramFormat = 1;

// One line of JSON. Equal programs give equal text.
std::string to_json(const Program& program);

// Throws InvalidProgram, naming the place, unless the text is a well-formed program.
Program program_from_json(std::string_view text);

}  // namespace viewfuzz
