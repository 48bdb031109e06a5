// A report as JUnit XML, for the test view of a CI system.
#pragma once

#include "reports/report.h"

namespace viewfuzz {

// A case for each finding. Those that need attention fail, fixed ones pass, and the rest are
// skipped. Without findings there is one passing case, since many CI systems take an empty suite
// for an error.
std::string junit_report(const Report& report);

// The same, but a finding that `nightly` has told of before is skipped.
std::string nightly_junit_report(const Report& report);

}  // namespace viewfuzz
