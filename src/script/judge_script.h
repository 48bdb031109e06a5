// Judges the compiled calls of a user's script, as they are written.
#pragma once

#include "script/judge_call.h"
#include "script/script_file.h"

namespace viewfuzz {

struct JudgedScript {
  // Of a long script, only the calls that failed, the first few and the last few keep their
  // programs and names.
  std::vector<JudgedCall> calls;
  Verdict verdict;                 // of them all; a failure's `call` says which
  std::vector<std::string> notes;  // printed after the verdict
  std::int64_t calls_made = 0;     // as far as the script was followed
  std::int64_t calls_judged = 0;
  ScriptRun run;
  std::optional<SourcePlace> where;  // the first wrong value of the worst failure
};

inline constexpr Seconds kScriptBudget{600};

struct ScriptJudging {
  ScriptOptions options;
  Seconds budget = kScriptBudget;  // later calls are not judged
  // No call is judged after the first that shows this. The script is stopped there, unless it is an
  // edited version, which must run to its end to show what files it touches.
  std::string symptom;
  bool judges_all = false;  // however many calls diverge, since those may be an old bug's
  bool locates = false;     // `where`, at the price of one more compile
  std::function<void(const std::string& line)> say;  // tells how far a model has got
};

// "call 3, line 11: ", or empty for the only one.
std::string call_name(const JudgedScript& judged, const JudgedCall& call);

// It agrees only if the script ran to its end, and all that it compiled was judged and agreed.
JudgedScript judge_script(ScriptHost& host, const Script& script, ScriptJudging how = {});

}  // namespace viewfuzz
