#include <algorithm>
#include <iostream>

#include "cli/campaigns.h"

#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

void print_results(const Arguments& arguments, const Store& store,
                   const std::vector<Finding>& found, const std::vector<Finding>& known) {
  for (const Finding& finding : found)
    std::cout << '\n' << finding_summary(finding, store.finding_body(finding.id));
  if (!known.empty()) std::cout << "\nKnown already:\n";
  for (const Finding& finding : known) std::cout << finding_line(finding) << '\n';
  const std::string database =
      arguments.has("db") ? " --db " + shell_word(database_path(arguments)) : "";
  std::cout << '\n'
            << (found.empty() ? "No new findings" : count_of(std::ssize(found), "new finding"))
            << '.';
  if (!found.empty()) {
    std::cout << " For a script that shows one: " << shell_word(program_invocation_name)
              << " repro " << found.front().id << database << " > bug.py";
  }
  std::cout << '\n';
}

// Returns whether it found something that asks for attention.
bool print_campaign(const Arguments& arguments, const CampaignEnd& end, double seconds) {
  const auto& [campaign, problem] = end;
  const Store store(database_path(arguments), Store::Mode::checked_before);
  const CampaignTotals totals = store.totals(campaign);
  std::vector<Finding> found;
  std::vector<Finding> known;
  for (Finding& finding : store.findings(campaign))
    (is_open(finding) ? found : known).push_back(std::move(finding));
  if (arguments.has("json")) {
    Json json = campaign_json(totals, found);
    json["known_findings"] = known.size();
    json["problem"] = problem.empty() ? Json() : Json(problem);
    for (const Campaign& one : store.campaigns()) {
      if (one.id == campaign) json["environment"] = environment_json(one.environment);
    }
    json["coverage"] = coverage_json(store.coverage(campaign));
    std::cout << document(json);
  } else {
    print_results(arguments, store, found, known);
    std::cout << campaign_summary(seconds, totals) << coverage_line(store.coverage(campaign));
  }
  return std::any_of(found.begin(), found.end(), turns_run_red);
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
          "viewfuzz fuzz --time 10m --profile bitcast",
          campaign_flags(),
          run_fuzz};
}

}  // namespace viewfuzz
