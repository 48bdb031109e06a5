// Findings and campaigns as JSON for scripts. Fields may be added, but never removed or changed.
#pragma once

#include <nlohmann/json.hpp>

#include "reports/report.h"

namespace viewfuzz {

using Json = nlohmann::ordered_json;

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json environment_json(const Environment& environment);
Json coverage_json(const FeatureCounts& counts);
Json finding_json(const Finding& finding);
Json finding_json(const Finding& finding, const FindingBody& body);
Json campaign_json(const CampaignTotals& totals, const std::vector<Finding>& new_findings);

// The totals, with when and where the campaign ran and those of the report's findings that it made.
Json campaign_json(const Campaign& campaign, const Report& report);
Json tested_json(const std::vector<TestedOp>& tested);

// The campaigns, what they tested, and the findings with their bodies.
std::string json_report(const Report& report);

// A whole document, with a final newline. Bytes that are not UTF-8 are replaced.
std::string document(const Json& json);

}  // namespace viewfuzz
