#include "reports/json.h"

#include "base/redact.h"
#include "finding/details_json.h"
#include "ir/json.h"
#include "python/render.h"
#include "reports/gate.h"

namespace viewfuzz {

Json environment_json(const Environment& environment) {
  return {{"python", environment.python},         {"python_version", environment.python_version},
          {"torch", environment.torch},           {"triton", environment.triton},
          {"device", environment.device},         {"device_name", environment.device_name},
          {"vector_isa", environment.vector_isa}, {"backend", environment.backend.name()},
          {"sources", environment.sources},       {"subclass", environment.subclass},
          {"settings", environment.settings}};
}

Json finding_json(const Finding& finding) {
  return {{"id", finding.id},
          {"kind", name_of(finding.kind)},
          {"severity", name_of(finding.severity)},
          {"title", finding.title},
          {"stage", name_of(finding.stage)},
          {"ops", finding.ops},
          {"hits", finding.hits},
          {"status", name_of(finding.status)},
          {"detail", finding.detail},
          {"link", finding.link},
          {"note", finding.note},
          {"found_at", finding.found_at},
          {"runs", finding.reproduction.runs},
          {"failed_runs", finding.reproduction.failed},
          {"baseline", finding.baseline ? Json(name_of(finding.baseline->outcome)) : Json()},
          {"regression", is_regression(finding)}};
}

Json finding_json(const Finding& finding, const FindingBody& body) {
  Json json = finding_json(finding);
  json["source"] = render_function(body.program);
  json["program"] = Json::parse(to_json(body.program));
  json["traceback"] = body.traceback;
  json["environment"] = environment_json(body.environment);
  json["exhibit"] = Json::parse(to_json(body.details));
  json["fingerprints"] = Json::array();
  for (const Witness& witness : body.witnesses)
    json["fingerprints"].push_back(fingerprint_json(witness.fingerprint));
  json["trials"] = Json::array();
  for (const Trial& trial : body.trials) {
    json["trials"].push_back({{"environment", environment_json(trial.environment)},
                              {"outcome", name_of(trial.outcome)}});
  }
  return json;
}

Json coverage_json(const FeatureCounts& counts) {
  Json json{{"decisions", counts[kDecisionKind]}};
  for (std::size_t part = 0; part < kCompilerParts.size(); ++part)
    json[std::string(kCompilerParts.at(part))] = {{"lines", counts.at(part)},
                                                  {"branches", counts.at(kFirstBranchKind + part)}};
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
            {"hits_dropped", totals.dropped},
            {"duplicates", totals.duplicates},
            {"duplicate_compiles", totals.duplicate_compiles},
            {"duplicate_share", totals.seconds.share_of_duplicates()},
            {"data_sets", totals.data_sets},
            {"audited", totals.audited},
            {"misfiled", totals.misfiled},
            {"avoided", totals.avoided},
            {"unjudged", Json::array()},
            {"findings", Json::array()}};
  for (const UnjudgedPrograms& entry : totals.unjudged) {
    json["unjudged"].push_back({{"outcome", entry.outcome},
                                {"reason", entry.reason},
                                {"programs", entry.programs},
                                {"first_program", entry.first_program}});
  }
  for (const Finding& finding : new_findings) json["findings"].push_back(finding_json(finding));
  return json;
}

Json campaign_json(const Campaign& campaign, const Report& report) {
  std::vector<Finding> found;
  for (const Report::Entry& entry : report.entries) {
    if (entry.finding.campaign == campaign.id) found.push_back(entry.finding);
  }
  Json json{{"id", campaign.id},
            {"profile", campaign.profile},
            {"started_at", campaign.started_at},
            {"finished_at", campaign.finished_at.empty() ? Json() : Json(campaign.finished_at)},
            {"environment", environment_json(campaign.environment)},
            {"baseline", campaign.baseline.empty() ? Json() : Json(campaign.baseline)},
            {"changed_lines", campaign.changed_lines},
            {"changed_lines_reached", campaign.changed_lines_reached}};
  json.update(campaign_json(campaign.totals, found));
  return json;
}

Json tested_json(const std::vector<TestedOp>& tested) {
  Json json = Json::array();
  for (const TestedOp& entry : tested)
    json.push_back({{"op", entry.op}, {"dtype", entry.dtype}, {"programs", entry.programs}});
  return json;
}

std::string json_report(const Report& report) {
  Json json{{"viewfuzz", report.version},
            {"campaigns", Json::array()},
            {"tested", tested_json(report.tested)},
            {"findings", Json::array()}};
  json.update(gate_json(report.gate, regressions_of(report)));
  for (const Campaign& campaign : report.campaigns)
    json["campaigns"].push_back(campaign_json(campaign, report));
  for (const auto& [finding, body] : report.entries) {
    Json entry = finding_json(finding, body);
    entry["campaign"] = finding.campaign;
    entry["repro"] = publishable(shortest_repro(body.repro, body.details));
    entry["collect_env"] = body.collect_env;
    json["findings"].push_back(std::move(entry));
  }
  return document(json);
}

std::string document(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace viewfuzz
