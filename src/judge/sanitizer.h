// Runs a program under the CUDA Toolkit's compute-sanitizer, in a process of its own.
#pragma once

#include "oracles/failure.h"
#include "target/target.h"

namespace viewfuzz {

struct Sanitized {
  std::optional<Failure> objection;  // to the compiled side, where eager is clean
  std::string problem;               // why the run says nothing, if so
};

Sanitized sanitize(Target& target, const Program& program);

}  // namespace viewfuzz
