#include "triage/confirm.h"

#include "oracles/symptom.h"
#include "repro/repro.h"
#include "triage/blame.h"

namespace viewfuzz {
namespace {

// How many fresh processes must fail here while as many pass on the baseline. Where both torches
// generate the same code, luck is the likelier cause.
constexpr int kFailuresWithOtherCode = 2;
constexpr int kFailuresWithSameCode = 4;
constexpr int kRoundsForEachFailure = 3;

// An error leaves no code to compare, and is seldom a matter of luck.
bool is_compiled_otherwise(Target& target, Target& baseline, const Program& program,
                           const Failure& failure) {
  return failure.kind == Kind::compile_error ||
         judge(target, program).code_digest != judge(baseline, program).code_digest;
}

// A repro looks for the very same wrong elements or variable.
bool shows_alike(Judge& judge, const Program& program, const Failure& failure,
                 const Backend& backend) {
  const std::optional<Failure> there = judge.shows(program, backend, symptom_of(failure));
  return there &&
         std::tie(there->kind, there->call, there->subject, there->wrong, there->variable) ==
             std::tie(failure.kind, failure.call, failure.subject, failure.wrong, failure.variable);
}

}  // namespace

bool is_confirmed(Judge& judge, const Program& program, const Failure& failure, Stage stage) {
  Target& target = judge.target();
  const auto [baseline, with_more_severe] = judge.against();
  Backend backend = target.environment().backend;
  const auto exit_code_on = [&](Target& side) {
    Environment environment = side.environment();
    environment.backend = backend;
    return judge.run_script(side, render_repro(program, failure, environment, side.timeout()));
  };
  if (exit_code_on(target) != 1) return false;
  if (baseline == nullptr) return true;
  // The other runs need not wait for kernels if the fault comes before Inductor.
  if (const Backend own = backend_of(stage, target.environment());
      !failure.uncompiled && shows_alike(judge, program, failure, own))
    backend = own;
  const int needed = is_compiled_otherwise(target, *baseline, program, failure)
                         ? kFailuresWithOtherCode
                         : kFailuresWithSameCode;
  int failures = 1;
  for (int round = 0; round < needed * kRoundsForEachFailure; ++round) {
    const int there = exit_code_on(*baseline);
    if (with_more_severe ? there == 1 : there != 0) return false;
    if (failures == needed) return true;
    failures += exit_code_on(target) == 1 ? 1 : 0;
  }
  return false;
}

}  // namespace viewfuzz
