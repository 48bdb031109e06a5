// What `check` finds out about a script that diverges: the cause, and a change that avoids it.
#pragma once

#include "cli/shrinker.h"
#include "reports/json.h"

namespace viewfuzz {

struct Diagnosis {
  std::optional<Shrunk> shrunk;
  std::string workaround;  // in words; the script has been run with it
};

// It may move `judged.where` to the piece that fails by itself.
Diagnosis diagnose(const Arguments& arguments, FileJudge& file_judge, const Script& script,
                   JudgedScript& judged);

std::string diagnosis_text(const Diagnosis& diagnosis);
Json diagnosis_json(const Diagnosis& diagnosis);

}  // namespace viewfuzz
