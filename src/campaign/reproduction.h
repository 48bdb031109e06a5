// How often a finding shows its bug, and how many passes it then takes to believe that it is gone.
#pragma once

#include "finding/records.h"
#include "oracles/verdict.h"
#include "target/target.h"

namespace viewfuzz {

// No finding is run more often than this to see whether it passes.
inline constexpr std::int64_t kMostPasses = 500;

// So many passes in a row have less than one chance in 1,000 while the bug is still there, if runs
// are independent. Above kMostPasses for a bug that is too rare to tell.
std::int64_t passes_needed(Reproduction seen);

// Runs the program so many times. Runs that cannot be judged do not count.
Reproduction measure_reproduction(Target& target, const Program& program,
                                  const std::string& symptom, int times);

struct Rerun {
  std::int64_t passes = 0;
  Verdict verdict;                                  // of the last run
  TrialOutcome outcome = TrialOutcome::not_judged;  // the same, as outcome_for() gives it
};

// Stops at the first run that is not a pass.
Rerun rerun_while_it_passes(Target& target, const Program& program, const std::string& symptom,
                            std::int64_t most);

// Whether both have the same kind of device, backend and subclass.
bool is_same_target(const Environment& a, const Environment& b);

// Why a pass `here` says nothing of a finding that was `found` there, or empty if it does. Another
// torch is no such reason.
std::string why_incomparable(const Finding& finding, const Environment& found,
                             const Environment& here);

}  // namespace viewfuzz
