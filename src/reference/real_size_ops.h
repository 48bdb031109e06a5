// The ops that a program with real sizes may have. The reference never sees its real data, so an
// op must be defined on any data, and its result must not hang on what torch leaves open: the sign
// of a zero, the bits of a rounded float, or the order of ties.
#pragma once

#include "reference/interpreter.h"

namespace viewfuzz {

// Throws InvalidProgram, saying why, unless the op may follow the first `index` ops of the program.
// `state` has just run it.
void require_suits_real_sizes(const Program& program, std::size_t index, const Op& op,
                              const Interpreter& state);

}  // namespace viewfuzz
