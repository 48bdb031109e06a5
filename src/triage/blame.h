// Finds the first stage of torch.compile at which a failure appears.
#pragma once

#include "ir/program.h"
#include "target/target.h"

namespace viewfuzz {

struct Blame {
  // dynamo, aot_autograd, decomposition, inductor, aoti, subclass, or backend for the user's own.
  std::string stage;
  std::string backend;  // the cheapest one that shows the failure
};

// The program is known to show the symptom under `failing`.
Blame blame(Target& target, const Program& program, const std::string& symptom,
            const std::string& failing);

}  // namespace viewfuzz
