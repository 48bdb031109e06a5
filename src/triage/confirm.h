// Nothing is reported until plain Python has shown it, in a fresh process.
#pragma once

#include "judge/judge.h"

namespace viewfuzz {

// Whether the repro exits 1. If the judge has a baseline, it must do so several times, and never on
// the baseline: some old bugs show in one process and not in the next.
bool is_confirmed(Judge& judge, const Program& program, const Failure& failure, Stage stage);

}  // namespace viewfuzz
