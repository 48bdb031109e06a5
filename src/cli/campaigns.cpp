#include "cli/campaigns.h"

#include "base/error.h"
#include "reports/text.h"
#include "target/gpus.h"

namespace viewfuzz {
namespace {

constexpr Seconds kDefaultTime{600};
constexpr int kDataSets = 22;
constexpr std::int64_t kFewestHitsToDoubt = 3;

Shard shard_of(const Arguments& arguments) {
  const std::string text = arguments.text("shard", "1/1");
  const std::size_t slash = text.find('/');
  const std::optional<std::int64_t> number = parse_integer(text.substr(0, slash));
  const std::optional<std::int64_t> count = parse_integer(text.substr(slash + 1));
  if (slash == std::string::npos || !number || !count || *number < 1 || *number > *count)
    throw UserError(cat("--shard needs K/N, with K from 1 to N, not \"", one_line(text), "\"."));
  return {*number - 1, *count};
}

std::vector<Campaign> campaigns_in(const std::filesystem::path& database) {
  if (std::error_code ignored; !std::filesystem::exists(database, ignored)) return {};
  return Store(database, Store::Mode::checked_before).campaigns();
}

std::string why_unsettled(const Store& store, Id campaign) {
  if (!red_regressions(store, campaign).empty()) return "";
  if (const std::int64_t left = store.unsettled(campaign); left > 0) {
    return cat("the run ended before it could tell whether ", count_of(left, "failure"),
               left == 1 ? " is a regression." : " are regressions.", " Allow more --time.");
  }
  const auto [unjudged, hits] = store.hits_unjudged_on_baseline(campaign);
  if (unjudged < kFewestHitsToDoubt || 2 * unjudged <= hits) return "";
  return cat("the baseline could not be judged on ", unjudged, " of the ", hits,
             " programs that fail. Try it by itself, with --python.");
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
        "later run. With a baseline it is for those that fail there too (default: 0)"},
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
      baseline_flags(),
      database_flag(),
      json_flag()};
}

CampaignSettings settings_of(const Arguments& arguments) {
  CampaignSettings settings{database_path(arguments), wanted_environment(arguments),
                            timeout_of(arguments), seed_of(arguments),
                            generator_options_of(arguments)};
  settings.reduce = !arguments.has("no-reduce");
  settings.feedback = !arguments.has("no-feedback");
  settings.shortcuts = !arguments.has("no-shortcuts");
  settings.shipped_seeds = !arguments.has("from-scratch");
  settings.data_sets = kDataSets;
  settings.baseline_source = baseline_source_of(arguments);
  if (settings.baseline_source) settings.triage_share = 0;
  if (const std::optional<std::int64_t> percent = arguments.integer("triage-share", 0, 100))
    settings.triage_share = static_cast<double>(*percent) / 100;
  settings.programs = arguments.integer("programs", 1).value_or(settings.programs);
  settings.jobs = static_cast<int>(std::min<std::int64_t>(jobs_of(arguments), settings.programs));
  settings.fits_jobs_to_memory = !arguments.has("jobs");
  settings.shard = shard_of(arguments);
  settings.known_bugs = known_bugs_of(arguments);
  settings.deadline = deadline_of(arguments);
  return settings;
}

Clock::time_point deadline_of(const Arguments& arguments) {
  if (!arguments.has("time") && arguments.has("programs")) return Clock::time_point::max();
  return after(arguments.duration("time").value_or(kDefaultTime));
}

std::string why_gpu_is_missed(const Environment& found, const std::vector<Campaign>& before,
                              Purpose purpose) {
  if (is_cuda(found)) return "";
  if (!before.empty() && is_cuda(before.back().environment))
    return "the database's last campaign ran on one";
  if (purpose != Purpose::gate) return "";
  if (found.built_for_gpus) return "it is built for one";
  return gpus_for("cuda").empty() ? "" : "this machine has one";
}

std::string why_too_little(const CampaignSettings& settings, const CampaignTotals& totals,
                           bool was_stopped, Purpose purpose) {
  const std::int64_t judged = totals.judged();
  if (was_stopped && (purpose == Purpose::gate || totals.programs == 0))
    return cat("a signal stopped the run early, with ", count_of(judged, "program"), " judged.");
  if (totals.programs == 0) {
    return totals.avoided > 0 ? "no program was judged: known bugs ruled them all out."
                              : "no program was judged: starting up took all of --time.";
  }
  if (judged < totals.programs - judged) {
    const UnjudgedPrograms& commonest = totals.unjudged.front();
    return cat(
        judged == 0 ? "no program" : cat("only ", judged, " of ", totals.programs, " programs"),
        " could be judged. The commonest reason, for ", commonest.programs, ": ",
        one_line(commonest.reason));
  }
  const bool has_quota = settings.programs != CampaignSettings{}.programs;
  if (purpose == Purpose::gate && has_quota &&
      judged < settings.programs - totals.avoided - judged) {
    return cat("only ", judged, " of the ", settings.programs,
               " programs that --programs asks for were judged. Allow more --time.");
  }
  return "";
}

CampaignEnd run_with_progress(const CampaignSettings& settings, Progress& progress,
                              Purpose purpose) {
  const auto approve = [&](const Environment& found) {
    if (!settings.environment.device.empty()) return;
    const std::string why = why_gpu_is_missed(found, campaigns_in(settings.database), purpose);
    if (why.empty()) return;
    throw UserError(cat("torch ", found.torch, " sees no GPU, though ", why,
                        ". Check nvidia-smi and CUDA_VISIBLE_DEVICES, or pass --device cpu to test "
                        "the CPU."));
  };
  progress.say(cat("Checking that torch.compile works in ", settings.environment.python, " ..."));
  CampaignEnd end = run_campaign(
      settings,
      {.approve = approve,
       .started =
           [&](const CampaignSettings& found) {
             progress.say(cat("Fuzzing ", environment_line(found.environment), " in ",
                              count_of(found.jobs, "lane"), ", seed ", found.seed, '.'));
             if (!found.baseline) return;
             progress.say(cat("The baseline is ", found.baseline_name, ". It differs in ",
                              count_of(std::ssize(found.change.lines), "line"), " of code."));
           },
       .tick = [&](const Store& store, Id id) { progress.update(store, id); },
       .warning = [&](const std::string& text) { progress.say("warning: " + text); }});
  progress.clear();
  if (!end.problem.empty()) return end;
  const CampaignTotals totals =
      end.campaign == 0
          ? CampaignTotals{}
          : Store(settings.database, Store::Mode::checked_before).totals(end.campaign);
  end.problem = why_too_little(settings, totals, stop_requested(),
                               settings.baseline_source ? Purpose::gate : purpose);
  if (end.problem.empty() && settings.baseline_source)
    end.problem =
        why_unsettled(Store(settings.database, Store::Mode::checked_before), end.campaign);
  return end;
}

}  // namespace viewfuzz
