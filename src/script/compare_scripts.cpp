#include "script/compare_scripts.h"

#include "oracles/regression.h"

namespace viewfuzz {

FileComparison compare_files(const JudgedScript& here, const JudgedScript& there) {
  FileComparison comparison;
  bool passes = false;
  bool was_judged = true;
  const auto compare = [&](const Verdict& ours, const Verdict& theirs) {
    passes = passes || !regressions_in(ours, theirs, false).empty();
    was_judged = was_judged && (ours.failures.empty() || is_judged(theirs));
    return regressions_in(ours, theirs, true);
  };
  if (here.calls.empty()) comparison.regressions = compare(here.verdict, there.verdict);
  const Verdict missing{Outcome::inconclusive};
  for (std::size_t c = 0; c < here.calls.size(); ++c) {
    const JudgedCall& call = here.calls[c];
    const bool has_it = c < there.calls.size() && there.calls[c].place == call.place;
    for (Failure& failure : compare(call.verdict, has_it ? there.calls[c].verdict : missing)) {
      failure.call = c;
      failure.detail = call_name(here, call) + failure.detail;
      comparison.regressions.push_back(std::move(failure));
    }
  }
  keep_the_worst(comparison.regressions);
  if (here.verdict.failures.empty()) {
    passes = there.verdict.outcome == Outcome::agree;
    was_judged = is_judged(there.verdict);
  }
  comparison.baseline = passes       ? TrialOutcome::passes
                        : was_judged ? TrialOutcome::fails
                                     : TrialOutcome::not_judged;
  comparison.is_complete = is_judged(here.verdict) && here.calls_judged == here.calls_made &&
                           here.run.problem.empty() && here.run.unseen.empty() &&
                           (was_judged || here.verdict.failures.empty());
  return comparison;
}

}  // namespace viewfuzz
