// Proves that an environment works before anything that happens in it is called a compiler bug.
#pragma once

#include "target/target.h"

namespace viewfuzz {

// Throws UserError, with the reason, unless a trivial program is really compiled and runs. With
// `may_diverge` it need not be right, for a baseline can tell whether that is the machine's fault.
void prove_it_compiles(Target& target, bool may_diverge = false);

// Throws UserError unless an error of one unit in the last place is seen. Returns what was seen.
std::string prove_it_sees_a_fault(Target& target);

}  // namespace viewfuzz
