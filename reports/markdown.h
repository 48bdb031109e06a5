// A report as GitHub's Markdown.
#pragma once

#include "reports/report.h"

namespace viewfuzz {

// A summary of the campaigns and findings, and then each finding's draft.
std::string markdown_report(const Report& report);

}  // namespace viewfuzz
