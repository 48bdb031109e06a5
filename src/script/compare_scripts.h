// A file's verdict beside its verdict on a baseline, call by call.
#pragma once

#include "script/judge_script.h"

namespace viewfuzz {

struct FileComparison {
  Failures regressions;  // the worst first; a failure's `call` says which
  // What became there of what fails here or, if nothing does, of the whole file.
  TrialOutcome baseline = TrialOutcome::not_judged;
  bool is_complete = false;  // all was judged here, and all that fails here was judged there
};

// For a program file too, which has a verdict and no calls.
FileComparison compare_files(const JudgedScript& here, const JudgedScript& there);

}  // namespace viewfuzz
