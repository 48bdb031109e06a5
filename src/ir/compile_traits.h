// How a program is compiled and called, as words: "dynamic", "backward", "no-fusion".
#pragma once

#include <set>
#include <string>

#include "ir/program.h"

namespace viewfuzz {

using Traits = std::set<std::string>;

// Empty for a static forward pass with default options.
Traits compile_traits_of(const Program& program);

// The program with those of its compile traits that are in `kept`, and no others.
Program with_only_traits(Program program, const Traits& kept);

}  // namespace viewfuzz
