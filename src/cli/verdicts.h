// A file's verdict, as `check` and `bisect` print it.
#pragma once

#include "reports/json.h"
#include "script/judge_script.h"

namespace viewfuzz {

Json verdict_json(const JudgedScript& judged);
std::string verdict_text(const JudgedScript& judged);

}  // namespace viewfuzz
