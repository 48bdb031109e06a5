

#include <algorithm>
#include <iostream>

#include "campaign/supervisor.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "ir/error.h"
#include "reports/json.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

constexpr Seconds kDefaultTime{600};

CampaignSettings settings_of(const Arguments& arguments) {
  CampaignSettings settings{database_path(arguments), wanted_environment(arguments),
                            timeout_of(arguments), seed_of(arguments), aim_of(arguments)};
  settings.reduce = !arguments.has("no-reduce");
  settings.feedback = !arguments.has("no-feedback");
  settings.shortcuts = !arguments.has("no-shortcuts");
  settings.shipped_seeds = !arguments.has("from-scratch");
  if (const std::optional<std::int64_t> percent = arguments.integer("triage-share", 0, 100))
    settings.triage_share = static_cast<double>(*percent) / 100;
  settings.programs = arguments.integer("programs", 1).value_or(settings.programs);
  settings.jobs = static_cast<int>(std::min<std::int64_t>(jobs_of(arguments), settings.programs));
  settings.known_bugs = known_bugs_of(arguments);
  if (arguments.has("time") || !arguments.has("programs"))
    settings.deadline = after(arguments.duration("time").value_or(kDefaultTime));
  return settings;
}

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

int run_fuzz(const Arguments& arguments) {
  const CampaignSettings settings = settings_of(arguments);
  catch_stop_signals();
  Progress progress;
  progress.say(cat("Checking that torch.compile works in ", settings.environment.python, " ..."));
  const Id campaign = run_campaign(
      settings, {.started =
                     [&](const Environment& environment, int lanes) {
                       progress.say(cat("Fuzzing ", environment_line(environment), " in ",
                                        count_of(lanes, "lane"), ", seed ", settings.seed, '.'));
                     },
                 .tick = [&](const Store& store, Id id) { progress.update(store, id); },
                 .warning = [&](const std::string& text) { progress.say("warning: " + text); }});
  progress.clear();

  const Store store(settings.database, Store::Mode::existing);
  const CampaignTotals totals = store.totals(campaign);
  std::vector<Finding> found;
  std::vector<Finding> known;
  for (Finding& finding : store.findings(campaign))
    (is_open(finding) ? found : known).push_back(std::move(finding));
  if (arguments.has("json")) {
    Json json = campaign_json(totals, found);
    json["known_findings"] = known.size();
    json["coverage"] = coverage_json(store.coverage(campaign));
    std::cout << document(json);
  } else {
    print_results(arguments, store, found, known);
    std::cout << campaign_summary(progress.seconds(), totals)
              << coverage_line(store.coverage(campaign));
  }
  if (std::any_of(found.begin(), found.end(), is_alarming)) return kExitFound;
  // A run that checked nothing must not look like a clean one.
  if (totals.ops == 0 && !stop_requested()) {
    throw UserError(totals.programs == 0 ? "no program was judged: starting up took all of --time."
                                         : "no program could be judged.");
  }
  return kExitClean;
}

}  // namespace

CliCommand fuzz_command() {
  return {
      "fuzz",
      "",
      "Generate programs, and store a minimized repro for each bug.",
      "viewfuzz fuzz --time 10m --profile bitcast",
      {{{"time", "TIME",
         "stop after this long, start-up included: 90s, 10m, 8h (default: 10m, unless --programs "
         "is given)"},
        {"programs", "N", "stop after this many programs, once their hits are reduced"},

        {"no-reduce", "", "store findings without minimizing them"},
        {"triage-share", "PERCENT",
         "how much of its time a lane may spend on hits (default: 60); with 0 they wait for a "
         "later run"},
        {"no-feedback", "", "let the seed alone decide the programs, and leave the corpus alone"},
        {"no-shortcuts", "", "screen with plain torch.compile, as findings are always confirmed"},
        {"from-scratch", "", "use none of the programs and known bugs that viewfuzz ships with"}},
       jobs_flag(),
       known_flag(),
       generator_flags(),
       target_flags(),
       database_flag(),
       json_flag()},
      run_fuzz};
}

}  // namespace viewfuzz
