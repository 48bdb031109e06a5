#include "cli/campaigns.h"

#include "ir/error.h"
#include "reports/text.h"

namespace viewfuzz {
namespace {

constexpr Seconds kDefaultTime{600};

Shard shard_of(const Arguments& arguments) {
  const std::string text = arguments.text("shard", "1/1");
  const std::size_t slash = text.find('/');
  const std::optional<std::int64_t> number = parse_integer(text.substr(0, slash));
  const std::optional<std::int64_t> count = parse_integer(text.substr(slash + 1));
  if (slash == std::string::npos || !number || !count || *number < 1 || *number > *count)
    throw UserError(cat("--shard needs K/N, with K from 1 to N, not \"", one_line(text), "\"."));
  return {*number - 1, *count};
}

}  // namespace

std::vector<Flags> campaign_flags() {
  return {
      {{"time", "TIME",
        "stop after this long, start-up included: 90s, 10m, 8h (default: 10m, unless --programs "
        "is given)"},
       {"programs", "N", "stop after this many programs, once their hits are reduced"},
       {"no-reduce", "", "store findings without minimizing them"},
       {"triage-share", "PERCENT",
        "how much of its time a lane may spend on hits (default: 60); with 0 they wait for a "
        "later run"},
       {"no-feedback", "", "let the seed alone decide the programs, and leave the corpus alone"},
       {"no-shortcuts", "", "screen with plain torch.compile, as findings are always confirmed"},
       {"from-scratch", "", "use none of the programs and known bugs that viewfuzz ships with"},
       {"shard", "K/N",
        "take up only the Kth of N shares of the work left in the database, when N runs start from "
        "copies of it"}},
      jobs_flag(),
      known_flag(),
      generator_flags(),
      target_flags(),
      database_flag(),
      json_flag()};
}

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
  settings.shard = shard_of(arguments);
  settings.known_bugs = known_bugs_of(arguments);
  if (arguments.has("time") || !arguments.has("programs"))
    settings.deadline = after(arguments.duration("time").value_or(kDefaultTime));
  return settings;
}

CampaignEnd run_with_progress(const CampaignSettings& settings, Progress& progress) {
  progress.say(cat("Checking that torch.compile works in ", settings.environment.python, " ..."));
  CampaignEnd end = run_campaign(
      settings, {.started =
                     [&](const Environment& environment, int lanes) {
                       progress.say(cat("Fuzzing ", environment_line(environment), " in ",
                                        count_of(lanes, "lane"), ", seed ", settings.seed, '.'));
                     },
                 .tick = [&](const Store& store, Id id) { progress.update(store, id); },
                 .warning = [&](const std::string& text) { progress.say("warning: " + text); }});
  progress.clear();
  if (!end.problem.empty() || stop_requested()) return end;
  const CampaignTotals totals =
      end.campaign == 0
          ? CampaignTotals{}
          : Store(settings.database, Store::Mode::checked_before).totals(end.campaign);
  if (totals.ops == 0) {
    end.problem = totals.programs == 0 ? "no program was judged: starting up took all of --time."
                                       : "no program could be judged.";
  }
  return end;
}

}  // namespace viewfuzz
