// Shrinks a script's own statements, for a bug that does not show in its captured program.
#pragma once

#include <deque>

#include "base/thread_pool.h"
#include "script/judge_script.h"

namespace viewfuzz {

struct ReducedScript {
  Script script;
  JudgedScript judged;  // up to the call that shows the symptom
};

// `best` shows `how.symptom`, and is replaced by each shorter script that does, so it is of use
// even after an interruption. There is one host for each thread. All of them must be in a sandbox,
// since an edited script may try to change any file. A version that tries is not kept.
// With `baselines`, likewise one for each thread, the failure must stay a regression.
void reduce_script(ThreadPool& threads, std::deque<ScriptHost>& hosts,
                   std::deque<ScriptHost>& baselines, ReducedScript& best, const ScriptJudging& how,
                   Clock::time_point deadline, const std::function<void()>& on_progress);

}  // namespace viewfuzz
