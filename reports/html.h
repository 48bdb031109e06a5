// A report as one HTML file that needs no network. The page itself is in reports/page/.
#pragma once

#include "reports/report.h"

namespace viewfuzz {

std::string html_report(const Report& report);

}  // namespace viewfuzz
