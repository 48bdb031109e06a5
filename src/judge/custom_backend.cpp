#include "judge/custom_backend.h"

#include <algorithm>

#include "ops/target_support.h"
#include "oracles/symptom.h"

namespace viewfuzz {
namespace {

// An error's words depend on where the backend has AOTAutograd put a write back.
bool is_inherited(const Failure& failure, const Failure& torchs) {
  return failure.kind == torchs.kind && failure.severity == torchs.severity &&
         failure.call == torchs.call && failure.error.type == torchs.error.type &&
         failure.subject == torchs.subject && failure.other == torchs.other;
}

Failures without_inherited(Failures failures, const Verdict& torchs) {
  const Failures inherited = all_failures(torchs);
  std::erase_if(failures, [&](const Failure& failure) {
    return std::ranges::any_of(inherited,
                               [&](const Failure& other) { return is_inherited(failure, other); });
  });
  return failures;
}

}  // namespace

bool enters_aot_autograd(Target& target, const Program& program) {
  RunOptions run_options = target.environment().backend;
  run_options.explains = true;
  const Observation seen =
      target.run(as_compiled(program, target.environment(), run_options.backend), run_options);
  // A worker that is gone cannot say.
  const RunStatus status = seen.compiled.status;
  return status == RunStatus::died || status == RunStatus::hung || seen.entered_aot_autograd;
}

Verdict without_torch_failures(Target& target, const Program& program, Verdict verdict) {
  if (verdict.outcome != Outcome::diverge || !is_custom(target.environment().backend) ||
      verdict.failures.front().uncompiled)
    return verdict;
  Failures own = without_inherited(all_failures(verdict), judge(target, program, Backend::eager));
  if (own.empty())
    return {Outcome::inconclusive, {}, "Dynamo fails in the same way without the backend"};
  Failures rest = without_inherited(own, judge(target, program, Backend::aot_eager));
  if (rest.size() < own.size() && enters_aot_autograd(target, program)) own = std::move(rest);
  if (own.empty())
    return {Outcome::inconclusive, {}, "AOTAutograd fails in the same way without the backend"};
  verdict.others = keep_the_worst(own);
  verdict.failures = std::move(own);
  return verdict;
}

}  // namespace viewfuzz
