// Whether the Python in a program is well formed, and leaves the meaning of its ops alone.
#pragma once

#include "ir/program.h"

namespace viewfuzz {

// Throws InvalidProgram, naming the place. The ops must be valid.
void check_python(const Program& program);

// Whether this argument is a number that the function could be given, and Dynamo make symbolic.
bool can_be_passed(const Op& op, std::size_t position);

}  // namespace viewfuzz
