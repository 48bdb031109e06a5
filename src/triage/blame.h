// Finds the first stage of torch.compile at which a failure appears, and the step within it.
#pragma once

#include "judge/judge.h"

namespace viewfuzz {

// `failing`, and then the backends that run ever fewer of its stages.
std::vector<Backend> ladder_from(const Backend& failing);

// The backend with the fewest stages that still `shows` a failure of `failing`. Its last stage is
// the one to blame.
Backend cheapest_failing(const Backend& failing, const std::function<bool(const Backend&)>& shows);

// The cheapest backend that runs a stage.
Backend backend_of(Stage stage, const Environment& environment);

// Either may be empty.
struct Culprit {
  std::optional<CompilerStep> step;
  std::string workaround;  // a line of Python
};

// `steps` are those that the compiler went through, as Observation has them.
Culprit find_culprit(Judge& judge, const Program& program, const std::string& symptom, Stage stage,
                     const std::vector<CompilerStep>& steps);

}  // namespace viewfuzz
