// The questions that a campaign asks its baseline about a hit or a finding.
#pragma once

#include "finding/records.h"
#include "judge/judge.h"

namespace viewfuzz {

struct IsolatedRegression {
  // `passes` for a regression, `fails` for an old bug, and `not_judged` if the failure is gone.
  TrialOutcome outcome = TrialOutcome::not_judged;
  Program program;
  bool is_more_severe = false;  // the baseline fails too, but less severely
  std::int64_t compiles = 0;
  bool was_disturbed = false;  // see Judge
};

// Looks for a part of a hit's program that fails here and not on the baseline. Where the baseline
// fails in another way, the program is shortened first: an old bug may stand before the new one.
IsolatedRegression isolate_regression(Target& target, Target& baseline, const Hit& hit,
                                      const HitBody& body, bool shortcuts);

// Without its name and campaign. For a regression the baseline has to pass so many times.
BaselineResult compare_on_baseline(Target& target, Target& baseline, const Program& program,
                                   const std::string& symptom, std::int64_t passes);

// The changed lines that compiling the program runs. Those that any program runs come last. None if
// the change is as large as between releases, where they say nothing.
std::vector<ChangedLine> changed_lines_of(Target& target, const Change& change,
                                          const Program& program);

}  // namespace viewfuzz
