// The small parts of a program that a bug may hang on: an op at one dtype, an op on one kind of
// layout, one op after another, a form of Python. Steering counts hits for each, so that an op is
// avoided only in the form that fails.
#pragma once

#include <set>
#include <string>

#include "ir/program.h"

namespace viewfuzz {

// Of a valid program.
std::set<std::string> patterns_in(const Program& program);

}  // namespace viewfuzz
