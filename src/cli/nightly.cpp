#include <algorithm>
#include <fstream>
#include <iostream>

#include "base/error.h"
#include "base/files.h"
#include "base/scratch.h"
#include "cli/campaigns.h"
#include "cli/replays.h"
#include "reports/gate.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/summary.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

// What the reports tell of, besides the database.
struct NightEnd {
  std::string problem;  // what cut the night short, if anything did
  std::vector<std::string> warnings;
  Id campaign = 0;
};

// Findings may need a GPU or a backend that tonight's run is not about, so none of this is an
// error. If torch is broken, the campaign says so.
std::vector<std::string> replay_all(const Arguments& arguments) {
  std::cerr << "Replaying the stored findings ...\n";
  const std::vector<Replay> replays = replay_findings(arguments, {});
  std::vector<std::string> warnings;
  if (std::string unrun = describe_unrun(replays); !unrun.empty())
    warnings.push_back(std::move(unrun));
  std::map<std::string, std::int64_t> remarks;
  for (const Replay& replay : replays) {
    if (!replay.caveat.empty()) ++remarks["passed, but not counted as fixed: " + replay.caveat];
    if (replay.has_run && replay.trial.outcome == TrialOutcome::not_judged)
      ++remarks["could not be judged: " + one_line(replay.detail)];
  }
  for (const auto& [remark, count] : remarks)
    warnings.push_back(cat(count_of(count, "finding"), ' ', remark));
  return warnings;
}

NightEnd work_through_the_night(const Arguments& arguments, CampaignSettings settings) {
  // torch keeps a few hundred megabytes there for each release, and there is a new one each night.
  const ScratchFolder temporary;
  setenv("TMPDIR", temporary.path().c_str(), 1);
  NightEnd end;
  try {
    if (!Store(settings.database, Store::Mode::checked_before).campaigns().empty()) {
      end.warnings = replay_all(arguments);
    } else if (!settings.baseline_source) {
      end.warnings = {
          "the database has no earlier campaign. Unless this is the first night, its findings, "
          "marks and corpus were lost."};
    }
    Progress progress;
    for (const std::string& warning : end.warnings) progress.say("warning: " + warning);
    settings.deadline = deadline_of(arguments);
    const CampaignEnd fuzzed = run_with_progress(settings, progress, Purpose::gate);
    end = {fuzzed.problem, end.warnings, fuzzed.campaign};
    end.warnings.insert(end.warnings.end(), fuzzed.warnings.begin(), fuzzed.warnings.end());
  } catch (const UserError& error) {
    end.problem = error.what();
  } catch (const Interrupted&) {
    end.problem = "a signal stopped the run before it had fuzzed.";
  }
  return end;
}

void write_reports(const Report& report, const std::filesystem::path& folder) {
  replace_file(folder / "summary.md", summary_report(report));
  replace_file(folder / "junit.xml", nightly_junit_report(report));
  replace_file(folder / "report.html", html_report(report));
}

void add_to_job_summary(const Report& report) {
  const char* job_summary = std::getenv("GITHUB_STEP_SUMMARY");
  if (job_summary != nullptr && *job_summary != 0 &&
      !(std::ofstream(job_summary, std::ios::app) << summary_report(report) << std::flush))
    throw UserError(cat("cannot add to the job summary `", job_summary, "`."));
}

void print_news(const Arguments& arguments, const Report& report, const std::vector<Finding>& news,
                const std::filesystem::path& folder) {
  const std::vector<Finding> regressions = regressions_of(report);
  if (!arguments.has("json")) {
    const std::vector<Finding>& listed = report.gate ? regressions : news;
    std::cout << (listed.empty() ? "" : findings_table(listed) + '\n')
              << (report.gate ? gate_text(*report.gate) + '\n' : "")
              << "Tonight: " << night_line(report) << ". The reports are in " << folder.string()
              << ".\n";
    return;
  }
  Json json{{"new", Json::array()},
            {"regressed", Json::array()},
            {"fixed", Json::array()},
            {"problem", report.problem.empty() ? Json() : Json(report.problem)},
            {"warnings", report.warnings}};
  for (const Finding& finding : news) json[cat(finding.status)].push_back(finding_json(finding));
  json.update(gate_json(report.gate, regressions));
  std::cout << document(json);
}

int run_nightly(const Arguments& arguments) {
  // All that can be refused is refused now, and not in the morning.
  const CampaignSettings settings = settings_of(arguments);
  const std::filesystem::path& database = settings.database;
  const std::filesystem::path folder = arguments.text("output", "viewfuzz-report");
  { const Store created(database, Store::Mode::create); }
  make_folder(folder);
  // If this run is killed, an earlier night's reports must not stand for it.
  write_reports({.problem = "the run did not finish."}, folder);

  if (settings.baseline_source)
    make_baseline(*settings.baseline_source, settings.environment, ScratchFolder().path());

  catch_stop_signals();
  const auto [problem, warnings, campaign] = work_through_the_night(arguments, settings);
  if (!problem.empty()) std::cerr << "viewfuzz: " << problem << '\n';
  Store store(database, Store::Mode::checked_before);
  Report report = whole_report(store);
  report.problem = problem;
  report.warnings = warnings;
  if (campaign == 0) report.gate.reset();
  write_reports(report, folder);
  add_to_job_summary(report);
  std::vector<Finding> news;
  for (const Report::Entry& entry : report.entries) {
    if (is_unreported(entry.finding)) news.push_back(entry.finding);
  }
  print_news(arguments, report, news, folder);
  // Nobody reads the reports of a job that was cancelled, so the next one tells of these again.
  if (!stop_requested()) {
    for (const Finding& finding : news) store.mark(finding, Author::report);
  }
  if (std::ranges::any_of(settings.baseline_source ? regressions_of(report) : news, turns_run_red))
    return kExitFound;
  return problem.empty() ? kExitClean : kExitError;
}

}  // namespace

CliCommand nightly_command() {
  std::vector<Flags> flags = campaign_flags();
  flags.insert(
      flags.begin(),
      Flags{{"output,o", "FOLDER",
             "where report.html, junit.xml and summary.md go (default: viewfuzz-report)"}});
  return {
      "nightly",
      "",
      "Replay the findings, fuzz, and report what is new, regressed or fixed.",
      "viewfuzz nightly --db state/viewfuzz.db --time 2h -o reports",
      flags,
      run_nightly,
      "\nWith a baseline it exits 1 for a regression, until that is mended or marked. Without "
      "one,\n"
      "it exits 1 for a new or regressed finding that no earlier night has told of. It exits 2\n"
      "if it tested too little: it was stopped, judged under half of its programs, or missed a "
      "GPU.\n"
      "To test the CPU, pass --device cpu. Replaying comes on top of --time. Under GitHub Actions "
      "the\nsummary also goes to the job's page.\n"};
}

}  // namespace viewfuzz
