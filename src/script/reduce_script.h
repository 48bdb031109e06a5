// Shrinks a script's own statements, for a bug that its capture loses.
#pragma once

#include <deque>

#include "script/judge_script.h"
#include "target/crew.h"

namespace viewfuzz {

struct ReducedScript {
  Script script;
  JudgedScript judged;  // up to the call that shows the symptom
};

// `best` shows the symptom, and is replaced by each shorter script that does, so it is of use even
// after an interruption. There is a host for each of the crew's seats.
void reduce_script(Crew& crew, std::deque<ScriptHost>& hosts, ReducedScript& best,
                   const std::string& symptom, Clock::time_point deadline,
                   const std::function<void()>& on_progress);

// A script that exits as any repro does, with the user's statements on top.
std::string render_script_repro(const ReducedScript& reduced, const Failure& failure,
                                const Environment& environment, bool overruled, double timeout);

}  // namespace viewfuzz
