// Finds the first stage of torch.compile at which a failure appears, and the step within it.
#pragma once

#include "judge/judge.h"

namespace viewfuzz {

struct Blame {
  // dynamo, aot_autograd, decomposition, inductor, aoti, subclass, or backend for the user's own.
  std::string stage;
  std::string backend;  // the cheapest one that shows the failure
};

// From `failing` down. Each of torch's backends runs all the stages below it.
std::vector<Blame> ladder_from(const std::string& failing);

// `shows` tells whether the failure appears under a backend. It is known to under `failing`.
Blame blame(const std::string& failing,
            const std::function<bool(const std::string& backend)>& shows);

// The cheapest backend that runs a stage.
std::string backend_of(const std::string& stage, const Environment& environment);

// Either may be empty.
struct Culprit {
  std::string name;        // "pass remove_noop_ops", "fusion", "lowering flip"
  std::string workaround;  // a line of Python
};

// `steps` are those that the compiler went through, as Observation has them.
Culprit find_culprit(Judge& judge, const Program& program, const std::string& symptom,
                     const std::string& stage, const std::vector<std::string>& steps);

}  // namespace viewfuzz
