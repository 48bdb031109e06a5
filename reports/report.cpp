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

std::vector<Finding> regressions_of(const Report& report) {
  std::vector<Finding> regressions;
  for (const auto& [finding, body] : report.entries) {
    if (!is_open(finding) || !is_regression(finding) || report.campaigns.empty()) continue;
    if (report.gate ? is_regression_in(*report.gate, finding)
                    : finding.baseline->campaign == report.campaigns.back().id)
      regressions.push_back(finding);
  }
  return regressions;
}

bool needs_attention(const Report& report, const Finding& finding) {
  return turns_run_red(finding) && (!report.gate || is_regression_in(*report.gate, finding));
}

Report read_report(const Store& store, std::optional<Id> only) {
  // Findings are read first, so that each one's campaign is there even if a fuzzer is writing.
  std::vector<Finding> findings = only ? std::vector{store.finding(*only)} : store.findings();
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return status_rank(a) < status_rank(b);
  });
  Report report{store.campaigns(), store.tested()};
  if (!report.campaigns.empty()) report.gate = store.gate(report.campaigns.back().id);
  for (const Finding& finding : findings)
    report.entries.push_back({finding, store.finding_body(finding.id)});
  return report;
}

}  // namespace viewfuzz
