#include <algorithm>
#include <iostream>

#include "cli/replays.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

std::string remark_on(const Replay& replay) {
  if (!replay.caveat.empty()) return "not counted as fixed: " + replay.caveat;
  if (replay.trial.outcome == TrialOutcome::passes)
    return replay.passes > 1 ? cat(replay.passes, " runs in a row") : "";
  if (replay.trial.outcome == TrialOutcome::fails)
    return replay.passes > 0 ? cat("in run ", replay.passes + 1) : "";
  return one_line(replay.detail);
}

void print_replays(const Arguments& arguments, const std::vector<Replay>& replays) {
  Json list = Json::array();
  std::vector<std::vector<std::string>> rows{{"id", "outcome", "status", "title"}};
  std::map<Status, std::int64_t> changes;
  std::set<std::string> settings;
  for (const Replay& replay : replays) {
    const Finding& finding = replay.finding;
    list.emplace_back(finding_json(finding))
        .update({{"was", name_of(replay.was)},
                 {"outcome", name_of(replay.trial.outcome)},
                 {"seen", replay.detail},
                 {"passes", replay.passes},
                 {"caveat", replay.caveat},
                 {"torch", replay.trial.environment.torch},
                 {"settings", replay.trial.environment.settings}});
    if (!replay.trial.environment.settings.empty())
      settings.insert(settings_line(replay.trial.environment));
    const bool changed = finding.status != replay.was;
    if (changed) ++changes[finding.status];
    const std::string remark = remark_on(replay);
    rows.push_back({cat(finding.id), cat(replay.trial.outcome),
                    changed ? cat(replay.was, " -> ", finding.status) : cat(finding.status),
                    one_line(finding.title) + (remark.empty() ? "" : cat("  (", remark, ')'))});
  }
  if (arguments.has("json")) {
    std::cout << document(list);
    return;
  }
  std::cout << (replays.empty() ? "" : table(rows) + '\n');
  for (const std::string& line : settings) std::cout << "Run with " << line << ".\n";
  std::cout << "Of " << count_of(std::ssize(replays), "finding") << ", " << changes[Status::fixed]
            << " became fixed and " << changes[Status::regressed] << " regressed."
            << (arguments.has("dry-run") ? " Nothing was stored.\n" : "\n");
}

int run_replay(const Arguments& arguments) {
  std::vector<Id> ids;
  for (std::size_t i = 0; i < arguments.operands().size(); ++i)
    ids.push_back(finding_operand(arguments, i));
  catch_stop_signals();
  const std::vector<Replay> replays = replay_findings(arguments, ids);
  print_replays(arguments, replays);
  const auto has_regressed = [](const Replay& replay) {
    return replay.finding.status != replay.was && turns_run_red(replay.finding);
  };
  const auto was_judged = [](const Replay& replay) {
    return replay.trial.outcome != TrialOutcome::not_judged;
  };
  std::string problem = describe_unrun(replays);
  if (problem.empty() && !replays.empty() && std::ranges::none_of(replays, was_judged))
    problem = "no finding could be judged: " + replays.front().detail;
  if (!problem.empty()) std::cerr << "viewfuzz: " << problem << '\n';
  if (std::ranges::any_of(replays, has_regressed)) return kExitFound;
  return problem.empty() ? kExitClean : kExitError;
}

}  // namespace

CliCommand replay_command() {
  return {"replay",
          "[ID...]",
          "Run stored findings on another torch, and mark them fixed or regressed.",
          "viewfuzz replay --python ~/nightly/bin/python",
          {{{"dry-run", "", "say what would change, and store nothing"}},
           target_flags(),
           jobs_flag(),
           database_flag(),
           json_flag()},
          run_replay,
          "\nEach finding runs on the device and backend that it was found with, but a backend or "
          "subclass\nof your own only if you name it. On others, or under other settings, a pass "
          "is stored and the\nstatus stays.\n"};
}

}  // namespace viewfuzz
