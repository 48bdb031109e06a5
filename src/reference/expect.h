// Asks for an Expectation: what a correct compiler may produce. Each tensor in it says, as its
// `source`, how its envelope was made.
#pragma once

#include "isolation/isolated.h"
#include "reference/elements.h"
#include "reference/measured.h"

namespace viewfuzz {

// From a program, by running every call in a child process. Throws InvalidProgram if the program is
// malformed, fails, has undefined behaviour, crashes LibTorch or passes the limits.
Expectation expect(const Program& program, Strictness strictness = Strictness::strict,
                   const ResourceLimits& limits = {});

// From noise runs, for one call that the reference cannot run. The result has that one call.
Expectation expect(const MeasuredCall& call, Strictness strictness = Strictness::strict);

// Throws if expect(program) would. It is quick to refuse a program whose tensors are too large.
void check_runs(const Program& program);

// expect(program) without the child process, unless it has a pass-through op. Only for programs
// that the generator has made.
Expectation expect_generated(const Program& program);

}  // namespace viewfuzz
