// Tells what is newly wrong from what a baseline gets wrong too, element by element, so that an old
// bug cannot hide a regression in the same program.
#pragma once

#include "oracles/verdict.h"

namespace viewfuzz {

// Each failure of the torch under test is in one of these lists, the worst first.
struct BaselineComparison {
  // The baseline is right there. Such a failure's envelope says nothing of the elements that the
  // baseline gets wrong, so that its repro passes on the baseline.
  Failures regressions;

  // The baseline stops or refuses before it gets there, or is wrong where this one stops. With less
  // in the program it may be right.
  Failures unclear;

  Failures old;  // also all of them, if the baseline could not be judged
};

// `here` and `there` are the verdicts on one program.
BaselineComparison compare_with_baseline(const Verdict& here, const Verdict& there);

// Whether an unclear failure is worse than all that the baseline does, as a wrong value is worse
// than an error.
bool has_become_more_severe(const Failure& failure, const Verdict& there);

// The regressions and, if asked for, the failures that have become more severe.
Failures regressions_in(const Verdict& here, const Verdict& there, bool with_more_severe);

// The failure that most deserves a look, and what became of it on the baseline. `here` diverges.
std::pair<Failure, TrialOutcome> most_telling_failure(const Verdict& here, const Verdict& there);

}  // namespace viewfuzz
