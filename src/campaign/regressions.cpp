#include "campaign/regressions.h"

#include <algorithm>

#include "campaign/aim.h"
#include "oracles/regression.h"
#include "oracles/symptom.h"
#include "reduce/reducer.h"

namespace viewfuzz {
namespace {

constexpr int kRunsToFailAgain = 3;

bool has_gist(const Failures& failures, const std::string& symptom) {
  return std::ranges::any_of(failures, [&](const Failure& failure) {
    return gist_of(symptom_of(failure)) == gist_of(symptom);
  });
}

}  // namespace

IsolatedRegression isolate_regression(Target& target, Target& baseline, const Hit& hit,
                                      const HitBody& body, bool shortcuts) {
  const Backend backend = target.environment().backend;
  Judge alone(target, shortcuts);
  Judge old(baseline, shortcuts);
  IsolatedRegression result;
  const auto fails = [&](const Program& program) {
    return alone.shows(program, backend, hit.symptom).has_value();
  };
  const auto is_new = [&](const Program& program, bool with_more_severe) {
    result = {TrialOutcome::passes, program, with_more_severe};
    return has_gist(regressions_in(alone.verdict(program, backend), old.verdict(program, backend),
                                   with_more_severe),
                    hit.symptom);
  };
  for (const Program& start : {body.slice, body.program}) {
    if (!fails(start)) continue;
    if (is_new(start, false)) break;
    if (hit.baseline == TrialOutcome::fails_differently) {
      Reducer reducer(start, fails);
      reducer.run(shortening_passes());
      if (is_new(reducer.best(), false) || is_new(reducer.best(), true)) break;
    }
    result.outcome = TrialOutcome::fails;
    if (hit.baseline != TrialOutcome::passes) break;
  }
  result.compiles = alone.compiles() + old.compiles();
  result.was_disturbed = alone.was_disturbed() || old.was_disturbed();
  return result;
}

BaselineResult compare_on_baseline(Target& target, Target& baseline, const Program& program,
                                   const std::string& symptom, std::int64_t passes) {
  const Backend backend = target.environment().backend;
  Verdict here;
  for (int run = 0; run < kRunsToFailAgain && !has_gist(here.failures, symptom); ++run)
    here = judge_firmly(target, program, backend);
  BaselineResult result;
  for (std::int64_t run = 0; run == 0 || (run < passes && result.is_regression); ++run) {
    const Verdict there = judge_firmly(baseline, program, backend);
    const bool is_right =
        has_gist(regressions_in(here, there, false), symptom) ||
        (!has_gist(here.failures, symptom) && outcome_for(symptom, there) == TrialOutcome::passes);
    result = {.outcome = is_right           ? TrialOutcome::passes
                         : is_judged(there) ? TrialOutcome::fails
                                            : TrialOutcome::not_judged,
              .is_regression = has_gist(regressions_in(here, there, true), symptom),
              .detail = explain(there)};
  }
  return result;
}

std::vector<ChangedLine> changed_lines_of(Target& target, const Change& change,
                                          const Program& program) {
  if (!Aim::is_worth_it(change)) return {};
  std::vector<ChangedLine> lines = lines_passed(change, judge(target, program).markers);
  const Markers& at_start = target.environment().markers_at_start;
  const std::set<Marker> usual(at_start.begin(), at_start.end());
  std::stable_partition(lines.begin(), lines.end(),
                        [&](const ChangedLine& line) { return !usual.contains(line.marker); });
  return lines;
}

}  // namespace viewfuzz
