// Judges a program: the reference, then the target, then the oracles.
#pragma once

#include "oracles/verdict.h"
#include "target/target.h"

namespace viewfuzz {

// A bad program or a failure of our harness is an outcome, not an exception.
Verdict judge(Target& target, const Program& program, const std::string& backend);

inline Verdict judge(Target& target, const Program& program) {
  return judge(target, program, target.environment().backend);
}

}  // namespace viewfuzz
