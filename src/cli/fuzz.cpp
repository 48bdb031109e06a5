#include <algorithm>
#include <iostream>

#include "cli/campaigns.h"
#include "reports/gate.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

std::string repro_hint(const Arguments& arguments, const Finding& finding) {
  return cat(" For a script that shows one: ", shell_word(program_invocation_name), " repro ",
             finding.id, arguments.has("db") ? " --db " + shell_word(database_path(arguments)) : "",
             " > bug.py");
}

void print_results(const Arguments& arguments, const Store& store,
                   const std::vector<Finding>& found, const std::vector<Finding>& known) {
  for (const Finding& finding : found)
    std::cout << '\n' << finding_summary(finding, store.finding_body(finding.id));
  if (!known.empty()) std::cout << "\nKnown already:\n";
  for (const Finding& finding : known) std::cout << finding_line(finding) << '\n';
  std::cout << '\n'
            << (found.empty() ? "No new findings" : count_of(std::ssize(found), "new finding"))
            << '.';
  if (!found.empty()) std::cout << repro_hint(arguments, found.front());
  std::cout << '\n';
}

void print_gate(const Arguments& arguments, const Store& store, const Gate& gate,
                const std::vector<Finding>& regressions) {
  for (const Finding& finding : regressions)
    std::cout << '\n' << finding_summary(finding, store.finding_body(finding.id));
  std::cout << '\n' << gate_text(gate) << '\n' << gate_line(gate, regressions) << '.';
  if (!regressions.empty()) std::cout << repro_hint(arguments, regressions.front());
  std::cout << '\n';
}

// Returns whether it found something that asks for attention.
bool print_campaign(const Arguments& arguments, const CampaignEnd& end, double seconds) {
  const Id campaign = end.campaign;
  const Store store(database_path(arguments), Store::Mode::checked_before);
  const CampaignTotals totals = store.totals(campaign);
  std::vector<Finding> found;
  std::vector<Finding> known;
  for (Finding& finding : store.findings(campaign))
    (is_open(finding) ? found : known).push_back(std::move(finding));
  const std::optional<Gate> gate = store.gate(campaign);
  std::vector<Finding> regressions = store.findings();
  std::erase_if(regressions, [&](const Finding& finding) {
    return !is_regression(finding) || finding.baseline->campaign != campaign || !is_open(finding);
  });
  if (arguments.has("json")) {
    Json json = campaign_json(totals, found);
    json.update(gate_json(gate, regressions));
    json["known_findings"] = known.size();
    json["problem"] = end.problem.empty() ? Json() : Json(end.problem);
    json["warnings"] = end.warnings;
    for (const Campaign& one : store.campaigns()) {
      if (one.id == campaign) json["environment"] = environment_json(one.environment);
    }
    json["coverage"] = coverage_json(store.coverage(campaign));
    std::cout << document(json);
  } else {
    if (gate) {
      for (const Finding& finding : found) {
        if (!is_regression(finding)) std::cout << "old: " << finding_line(finding) << '\n';
      }
      print_gate(arguments, store, *gate, regressions);
    } else {
      print_results(arguments, store, found, known);
    }
    std::cout << campaign_summary(seconds, totals) << coverage_line(store.coverage(campaign));
  }
  return std::ranges::any_of(gate ? regressions : found, turns_run_red);
}

int run_fuzz(const Arguments& arguments) {
  const CampaignSettings settings = settings_of(arguments);
  catch_stop_signals();
  Progress progress;
  const CampaignEnd end = run_with_progress(settings, progress, Purpose::exploring);
  if (!end.problem.empty()) progress.say("viewfuzz: " + end.problem);
  if (end.campaign == 0 && arguments.has("json")) {
    Json json = campaign_json({.seed = settings.seed}, {});
    json.update({{"known_findings", 0}, {"problem", end.problem}, {"coverage", coverage_json({})}});
    json.update(gate_json(std::nullopt, {}));
    std::cout << document(json);
  }
  if (end.campaign != 0 && print_campaign(arguments, end, progress.seconds())) return kExitFound;
  return end.problem.empty() ? kExitClean : kExitError;
}

}  // namespace

CliCommand fuzz_command() {
  return {"fuzz",
          "",
          "Generate programs, and store a minimized repro for each bug.",
          "viewfuzz fuzz --time 10m --profile bitcast\n  viewfuzz fuzz --baseline-rev origin/main",
          campaign_flags(),
          run_fuzz,
          "\nWith a baseline it aims at the changed lines, and exits 1 only for a regression. It "
          "may then\n"
          "exceed --time by up to five minutes, to confirm one.\n"};
}

}  // namespace viewfuzz
