#include <algorithm>
#include <fstream>
#include <iostream>

#include "cli/campaigns.h"
#include "cli/replays.h"
#include "ir/error.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/summary.h"
#include "reports/text.h"
#include "target/files.h"
#include "target/scratch.h"

namespace viewfuzz {
namespace {

void replay_all(const Arguments& arguments, Progress& progress) {
  try {
    progress.say("Replaying the stored findings ...");
    replay_findings(arguments, {});
  } catch (const UserError& error) {
    // They may all be from a GPU that this machine lacks. If torch is broken, the campaign says so.
    progress.say(cat("warning: no finding could be replayed: ", error.what()));
  }
}

// Returns what cut the night short, if anything did.
std::string work_through_the_night(const Arguments& arguments, bool has_findings) {
  // torch keeps a few hundred megabytes there for each release, and there is a new one each night.
  const ScratchFolder temporary;
  setenv("TMPDIR", temporary.path().c_str(), 1);
  Progress progress;
  try {
    if (has_findings) replay_all(arguments, progress);
    Progress fuzzing;
    return run_with_progress(settings_of(arguments), fuzzing).problem;
  } catch (const UserError& error) {
    return error.what();
  } catch (const Interrupted&) {
    return "interrupted";
  }
}

void write_reports(const Report& report, const std::filesystem::path& folder) {
  const std::string summary = summary_report(report);
  replace_file(folder / "summary.md", summary);
  replace_file(folder / "junit.xml", nightly_junit_report(report));
  replace_file(folder / "report.html", html_report(report));
  const char* job_summary = std::getenv("GITHUB_STEP_SUMMARY");
  if (job_summary != nullptr && *job_summary != 0 &&
      !(std::ofstream(job_summary, std::ios::app) << summary << std::flush))
    throw UserError(cat("cannot add to the job summary `", job_summary, "`."));
}

void print_news(const Arguments& arguments, const Report& report, const std::vector<Finding>& news,
                const std::filesystem::path& folder) {
  if (!arguments.has("json")) {
    std::cout << (news.empty() ? "" : findings_table(news) + '\n')
              << "Tonight: " << news_line(report) << ". The reports are in " << folder.string()
              << ".\n";
    return;
  }
  Json json{{"new", Json::array()},
            {"regressed", Json::array()},
            {"fixed", Json::array()},
            {"problem", report.problem.empty() ? Json() : Json(report.problem)}};
  for (const Finding& finding : news) json[finding.status].push_back(finding_json(finding));
  std::cout << document(json);
}

int run_nightly(const Arguments& arguments) {
  // All that can be refused is refused now, and not in the morning.
  const std::filesystem::path database = settings_of(arguments).database;
  const std::filesystem::path folder = arguments.text("output", "viewfuzz-report");
  const bool has_findings = !Store(database, Store::Mode::create).findings().empty();
  make_folder(folder);
  replace_file(folder / "summary.md", "# viewfuzz: the run did not finish\n");

  catch_stop_signals();
  const std::string problem = work_through_the_night(arguments, has_findings);
  if (!problem.empty()) std::cerr << "viewfuzz: " << problem << '\n';
  Store store(database, Store::Mode::checked_before);
  Report report = whole_report(store);
  report.problem = problem;
  write_reports(report, folder);
  std::vector<Finding> news;
  for (const Report::Entry& entry : report.entries) {
    if (is_news(entry.finding)) news.push_back(entry.finding);
  }
  print_news(arguments, report, news, folder);
  // Nobody reads the reports of a job that was cancelled, so the next one tells of these again.
  if (!stop_requested()) {
    for (const Finding& finding : news) store.mark(finding, Author::report);
  }
  if (std::any_of(news.begin(), news.end(), is_alarming)) return kExitFound;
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
      "\nIt exits 1 only for a new or regressed finding that no earlier night has told of. "
      "Replaying\n"
      "comes on top of --time. Under GitHub Actions the summary also goes to the job's page.\n"};
}

}  // namespace viewfuzz
