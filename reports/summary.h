// A night's news as GitHub's Markdown, short enough for a job summary.
#pragma once

#include "reports/report.h"

namespace viewfuzz {

// "2 new, 1 regressed, 5 fixed", or "nothing new".
std::string news_line(const Report& report);

// The same, but a night with a problem is never said to have found nothing.
std::string night_line(const Report& report);

// The findings that have become new, regressed or fixed since `nightly` last told of them.
std::string summary_report(const Report& report);

}  // namespace viewfuzz
