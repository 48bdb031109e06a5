// Finds the first stage of torch.compile at which a failure appears, and the step within it.
#pragma once

#include "judge/judge.h"

namespace viewfuzz {

// `failing`, and then the backends that run ever fewer of its stages.
std::vector<Backend> ladder_from(const Backend& failing);

// The backend with the fewest stages that still `shows` a failure of `failing`. Its last stage is
// the one to blame.
Backend cheapest_failing(const Backend& failing, const std::function<bool(const Backend&)>& shows);

// The same for a program's failure, as a stage.
Stage failing_stage(Judge& judge, const Program& program, const Failure& failure,
                    const Backend& failing);

// The cheapest backend that runs a stage.
Backend backend_of(Stage stage, const Environment& environment);

// Whether the program runs without the symptom once the step is left out.
bool is_cured_without(Judge& judge, Program program, const std::string& symptom, Stage stage,
                      const CompilerStep& step);

// Either may be empty.
struct Culprit {
  std::optional<CompilerStep> step;
  std::string options;  // for torch.compile, as a dict, which make the bug vanish
};

// A line of Python, or nothing.
inline std::string workaround_of(const Culprit& culprit) {
  return culprit.options.empty() ? "" : cat("torch.compile(..., options=", culprit.options, ')');
}

// `steps` are those that the compiler went through, as Observation has them.
Culprit find_culprit(Judge& judge, const Program& program, const std::string& symptom, Stage stage,
                     const std::vector<CompilerStep>& steps);

// The same, with one more compile to list the steps.
Culprit find_culprit(Judge& judge, const Program& program, const std::string& symptom, Stage stage);

}  // namespace viewfuzz
