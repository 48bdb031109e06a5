#include "reports/report.h"

#include <algorithm>

#include "store/store.h"

namespace viewfuzz {
namespace {

int status_rank(const Finding& finding) {
  if (finding.status == Status::known) return 1;
  if (finding.status == Status::fixed) return 2;
  return finding.status == Status::ignored ? 3 : 0;
}

}  // namespace

Report read_report(const Store& store, std::optional<Id> only) {
  // Findings are read first, so that each one's campaign is there even if a fuzzer is writing.
  std::vector<Finding> findings = only ? std::vector{store.finding(*only)} : store.findings();
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return status_rank(a) < status_rank(b);
  });
  Report report{store.campaigns(), store.tested()};
  for (const Finding& finding : findings)
    report.entries.push_back({finding, store.finding_body(finding.id)});
  return report;
}

}  // namespace viewfuzz
