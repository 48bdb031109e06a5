// Shrinks a script's own statements, for a bug that its capture loses.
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
// even after an interruption. There is a host for each of the crew's seats, and all of them must
// be in a sandbox: an edited script may aim at any file. One that does is not kept.
void reduce_script(ThreadPool& threads, std::deque<ScriptHost>& hosts, ReducedScript& best,
                   const ScriptJudging& how, Clock::time_point deadline,
                   const std::function<void()>& on_progress);

}  // namespace viewfuzz
