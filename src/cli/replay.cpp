#include <algorithm>
#include <iostream>

#include "cli/replays.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

void print_replays(const Arguments& arguments, const std::vector<Replay>& replays) {
  Json list = Json::array();
  std::vector<std::vector<std::string>> rows{{"id", "outcome", "status", "title"}};
  std::map<std::string, std::int64_t> changes;
  for (const Replay& replay : replays) {
    const Finding& finding = replay.finding;
    list.emplace_back(finding_json(finding))
        .update({{"was", replay.was},
                 {"outcome", replay.trial.outcome},
                 {"seen", replay.detail},
                 {"torch", replay.trial.environment.torch}});
    const bool changed = finding.status != replay.was;
    if (changed) ++changes[finding.status];
    const bool is_plain = replay.trial.outcome == "passes" || replay.trial.outcome == "fails";
    rows.push_back(
        {cat(finding.id), replay.trial.outcome,
         changed ? cat(replay.was, " -> ", finding.status) : finding.status,
         one_line(finding.title) + (is_plain ? "" : cat("  (", one_line(replay.detail), ')'))});
  }
  if (arguments.has("json")) {
    std::cout << document(list);
    return;
  }
  std::cout << (replays.empty() ? "" : table(rows) + '\n') << "Of "
            << count_of(std::ssize(replays), "finding") << ", " << changes["fixed"]
            << " became fixed and " << changes["regressed"] << " regressed."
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
    return replay.finding.status != replay.was && is_alarming(replay.finding);
  };
  return std::any_of(replays.begin(), replays.end(), has_regressed) ? kExitFound : kExitClean;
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
          "\nEach finding runs on the device and backend that it was found with. On others, the "
          "result is\nstored and the status stays.\n"};
}

}  // namespace viewfuzz
