// The reference's answer for a whole program.
#pragma once

#include "reference/elements.h"
#include "reference/isolation.h"

namespace viewfuzz {

// Runs every call, in a child process. Throws InvalidProgram if the program is malformed, fails, is
// undefined, crashes LibTorch or passes the allowance.
Expectation expect(const Program& program, Strictness strictness = Strictness::strict,
                   const Allowance& allowance = {});

// The same without the answer, and quick to refuse a program whose sizes alone pass the limit.
void check_runs(const Program& program);

// The same as expect() in this process, for a program that the generator has made of its own ops.
Expectation expect_generated(const Program& program);

}  // namespace viewfuzz
