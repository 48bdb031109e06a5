#include "reports/json.h"

#include "ir/json.h"
#include "ir/python.h"

namespace viewfuzz {

Json environment_json(const Environment& environment) {
  return {{"python", environment.python},         {"python_version", environment.python_version},
          {"torch", environment.torch},           {"triton", environment.triton},
          {"device", environment.device},         {"device_name", environment.device_name},
          {"vector_isa", environment.vector_isa}, {"backend", environment.backend},
          {"subclass", environment.subclass}};
}

Json finding_json(const Finding& finding) {
  return {{"id", finding.id},       {"kind", finding.kind},     {"severity", finding.severity},
          {"title", finding.title}, {"stage", finding.stage},   {"ops", finding.ops},
          {"hits", finding.hits},   {"status", finding.status}, {"detail", finding.detail}};
}

Json finding_json(const Finding& finding, const FindingBody& body) {
  Json json = finding_json(finding);
  json["source"] = render_function(body.program);
  json["program"] = Json::parse(to_json(body.program));
  json["traceback"] = body.traceback;
  json["environment"] = environment_json(body.environment);
  return json;
}

Json campaign_json(const CampaignTotals& totals, const std::vector<Finding>& new_findings) {
  Json json{{"programs", totals.programs},
            {"ops", totals.ops},
            {"inconclusive", totals.count("inconclusive")},
            {"new_findings", new_findings.size()},
            {"cpu_seconds", totals.cpu_seconds},
            {"checked_fraction", totals.checked_fraction},
            {"float_checked_fraction", totals.float_checked_fraction},
            {"seed", totals.seed},
            {"invalid", totals.count("invalid")},
            {"refused", totals.count("refused")},
            {"hits", totals.hits},
            {"hits_waiting", totals.waiting},
            {"hits_unconfirmed", totals.unconfirmed},
            {"unjudged", Json::array()},
            {"findings", Json::array()}};
  for (const Unjudged& entry : totals.unjudged) {
    json["unjudged"].push_back({{"outcome", entry.outcome},
                                {"reason", entry.reason},
                                {"programs", entry.programs},
                                {"first_program", entry.first_program}});
  }
  for (const Finding& finding : new_findings) json["findings"].push_back(finding_json(finding));
  return json;
}

std::string document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace viewfuzz
