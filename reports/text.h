// Findings and campaigns as text for a terminal.
#pragma once

#include "finding/records.h"

namespace viewfuzz {

// "torch 2.11.0, Triton 3.6.0, inductor on cuda (NVIDIA H100, sm_90)"
std::string environment_line(const Environment& environment);

// ", fails in 4 of 5 runs", or empty if that was never measured.
std::string reproduction_remark(const Finding& finding);

// Its status, or "regression" for one that is open.
inline std::string_view status_word(const Finding& finding) {
  return is_regression(finding) && is_open(finding) ? "regression" : name_of(finding.status);
}

// "#7  high  mutation  <title>"
std::string finding_line(const Finding& finding);

// Lines that say what the baseline does with it, and which changed lines it passes through.
std::string baseline_remarks(const Finding& finding, const FindingDetails& details);

// The program, what differs, and what is to blame.
std::string finding_summary(const Finding& finding, const FindingBody& body);

// The summary, the inputs, each backend's result, any traceback, and where it was found and tried.
std::string finding_page(const Finding& finding, const FindingBody& body);

// Columns that line up.
std::string table(const std::vector<std::vector<std::string>>& rows);

std::string findings_table(const std::vector<Finding>& findings);

// "1:05  812 programs  12.5/s  41 hits  6 findings"
std::string progress_line(double seconds, const CampaignTotals& totals, std::size_t findings);

// What was judged, what was not, and why.
std::string campaign_summary(double seconds, const CampaignTotals& totals);

// Empty if nothing was covered.
std::string coverage_line(const FeatureCounts& counts);

}  // namespace viewfuzz
