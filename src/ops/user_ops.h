// The user's own ops, which LibTorch cannot run. The reference knows each only from an example
// call, so a program must give it that call's values, in whatever layout.
#pragma once

#include "ops/numerics.h"

namespace viewfuzz {

// Throws InvalidProgram unless the record fits the op, and its names can be pasted into Python.
void check_user_call(const Op& op);

// Makes the recorded writes and gives the recorded result, or else an operand that is written.
// Throws InvalidProgram if the operands are not the example's.
Operand replay_user_call(Numerics& d, const Op& op);

}  // namespace viewfuzz
