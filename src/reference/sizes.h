// What follows from the sizes of a program's tensors, without their elements.
#pragma once

#include "reference/aten.h"

namespace viewfuzz {

// The op with numbers in place of its symbolic sizes.
Op with_sizes_resolved(Op op, const aten::Lookup& lookup);

// Throws InvalidProgram if the reference is sure to pass its memory limit, before anything is
// computed. It counts the results whose size LibTorch can tell from their operands' sizes, and
// leaves the others, and all other faults, to the interpreter.
void check_memory_estimate(const Program& program);

}  // namespace viewfuzz
