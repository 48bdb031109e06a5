// Tells the faults of a user's own backend from those of the parts of torch that it is built on.
#pragma once

#include "judge/judge.h"

namespace viewfuzz {

// Whether the target's backend hands this program to AOTAutograd.
bool enters_aot_autograd(Target& target, const Program& program);

// A campaign with the user's backend is about that backend. This drops each failure that Dynamo
// has without it, or AOTAutograd if the backend uses that. With none left it is inconclusive.
Verdict without_torch_failures(Target& target, const Program& program, Verdict verdict);

}  // namespace viewfuzz
