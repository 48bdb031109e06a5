// A file's verdict, as `check` and `bisect` print it.
#pragma once

#include "reports/json.h"
#include "script/compare_scripts.h"

namespace viewfuzz {

Json verdict_json(const JudgedScript& judged);
std::string verdict_text(const JudgedScript& judged);

// The fields that a baseline adds, which are null and false without one.
Json comparison_json(const std::optional<FileComparison>& comparison);
std::string comparison_text(const JudgedScript& judged, const FileComparison& comparison,
                            const std::string& baseline);

}  // namespace viewfuzz
