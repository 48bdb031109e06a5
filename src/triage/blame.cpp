#include "triage/blame.h"

#include <algorithm>

#include "triage/judge.h"
#include "triage/signature.h"

namespace viewfuzz {

Blame blame(Target& target, const Program& program, const std::string& symptom,
            const std::string& failing) {
  // Each backend runs all the stages below it.
  std::vector<Blame> ladder{{"aoti", "aoti"},
                            {"inductor", "inductor"},
                            {"decomposition", "aot_eager_decomp_partition"},
                            {"aot_autograd", "aot_eager"},
                            {"dynamo", "eager"}};
  auto rung = std::find_if(ladder.begin(), ladder.end(),
                           [&](const Blame& step) { return step.backend == failing; });
  if (rung == ladder.end()) {
    // Of the user's own backend we know only that Dynamo comes first.
    ladder = {{"backend", failing}, ladder.back()};
    rung = ladder.begin();
  }
  while (rung + 1 != ladder.end() && find_symptom(judge(target, program, rung[1].backend), symptom))
    ++rung;
  return *rung;
}

}  // namespace viewfuzz
