// A file's verdict, as `check` and `bisect` print it.
#pragma once

#include "reports/json.h"
#include "script/judge_script.h"

namespace viewfuzz {

// To a script, a refusal is one more reason why nothing could be concluded.
std::string_view verdict_name(const Verdict& verdict);

Json verdict_json(const JudgedScript& judged);
std::string verdict_text(const JudgedScript& judged);

}  // namespace viewfuzz
