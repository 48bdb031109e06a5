// Findings and campaigns as text for a terminal.
#pragma once

#include "store/records.h"

namespace viewfuzz {

// "torch 2.11.0, Triton 3.6.0, inductor on cuda (NVIDIA H100, sm_90)"
std::string environment_line(const Environment& environment);

// "#7  high  mutation  <title>"
std::string finding_line(const Finding& finding);

// The program, and what differs.
std::string finding_summary(const Finding& finding, const Program& program);

// The summary, where it was found, and any traceback.
std::string finding_page(const Finding& finding, const FindingBody& body);

std::string findings_table(const std::vector<Finding>& findings);

// "1:05  812 programs  12.5/s  41 hits  6 findings"
std::string progress_line(double seconds, const CampaignTotals& totals, std::size_t findings);

// What was judged, what was not, and why.
std::string campaign_summary(double seconds, const CampaignTotals& totals);

}  // namespace viewfuzz
