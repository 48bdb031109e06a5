#include "cli/replays.h"

#include <iostream>

#include "base/error.h"
#include "campaign/findings.h"
#include "campaign/reproduction.h"
#include "cli/file_judge.h"
#include "oracles/symptom.h"
#include "repro/repro.h"

namespace viewfuzz {
namespace {

constexpr int kConfirmingAttempts = 3;
constexpr std::size_t kMostNamedFindings = 10;

bool is_confirmed_again(Target& target, const Replay& replay, const Failure& failure) {
  const std::string script =
      render_repro(replay.body.program, failure, target.environment(), target.timeout());
  return target.run_script(script).exit_code == 1;
}

// The finding takes on the new failure, so that its severity, blame and script are true again.
bool is_confirmed_differently(Target& target, Replay& replay, const Failure& failure) {
  Judge judge(target);
  const Triage result =
      triage(judge, {replay.body.program}, symptom_of(failure), {.reduce = false});
  if (result.result != Triage::Result::confirmed) return false;
  const Finding now = finding_of(result);
  const auto description = [](auto& finding) {
    return std::tie(finding.kind, finding.severity, finding.stage, finding.title, finding.detail,
                    finding.symptom, finding.traits);
  };
  description(replay.finding) = description(now);
  replay.finding.reproduction = {1, 1};
  replay.body.traceback = result.failure.error.traceback;
  replay.body.repro = result.repro;
  replay.body.details = result.details;
  return true;
}

void regress_if_confirmed(Target& target, Replay& replay, const Verdict& verdict) {
  const Failure failure =
      find_symptom(verdict, replay.finding.symptom).value_or(verdict.failures.front());
  for (int attempt = 0; attempt < kConfirmingAttempts; ++attempt) {
    if (replay.trial.outcome == TrialOutcome::fails
            ? is_confirmed_again(target, replay, failure)
            : is_confirmed_differently(target, replay, failure)) {
      replay.finding.status = Status::regressed;
      return;
    }
  }
  replay.trial.outcome = TrialOutcome::not_judged;
  replay.detail = "it fails, but not in a fresh process";
}

// Findings that need the same kind of worker.
struct ReplayGroup {
  Environment wanted;
  std::vector<Replay*> replays;
};

std::map<std::string, ReplayGroup> grouped(const Arguments& arguments,
                                           std::vector<Replay>& replays) {
  std::map<std::string, ReplayGroup> groups;
  for (Replay& replay : replays) {
    Environment found = replay.body.environment;
    found.device = is_cuda(found) ? "cuda" : "cpu";
    found.sanitize = needs_sanitizer(replay.finding.symptom);
    try {
      const Environment wanted = wanted_environment(arguments, found);
      ReplayGroup& group = groups[cat(wanted.device, ' ', wanted.backend, ' ', wanted.subclass, ' ',
                                      wanted.sanitize)];
      group.wanted = wanted;
      group.replays.push_back(&replay);
    } catch (const UserError& error) {
      replay.detail = error.what();
    }
  }
  return groups;
}

void store_replay(const Replay& replay, Store& store) {
  const Finding& finding = replay.finding;
  const bool has_changed = finding.status != replay.was;
  store.add_trial(finding.id, replay.trial);
  if (replay.measured.runs > 0) store.count_runs(finding.id, replay.measured);
  if (has_changed && replay.trial.outcome == TrialOutcome::fails_differently)
    store.redescribe(finding, replay.body);
  if (has_changed) store.mark(finding, Author::run);
}

void replay_group(const Arguments& arguments, ReplayGroup group,
                  const std::function<void(const Replay&)>& settled) {
  for (int round = 0; !group.replays.empty(); ++round) {
    FileJudge file_judge(arguments, group.wanted, group.replays.size());
    std::mutex settling;
    file_judge.threads.for_each(group.replays.size(), [&](std::size_t slot, std::size_t index) {
      Replay& replay = *group.replays[index];
      if (!replay_round(file_judge.proven(slot), replay, round)) return;
      const std::lock_guard lock(settling);
      settled(replay);
      replay.has_run = true;
    });
    std::erase_if(group.replays, [](const Replay* replay) { return replay->has_run; });
  }
}

}  // namespace

bool replay_round(Target& target, Replay& replay, int round) {
  Finding& finding = replay.finding;
  const Environment& here = target.environment();
  const std::string incomparable = why_incomparable(finding, replay.body.environment, here);
  const bool is_live = finding.status != Status::fixed && finding.status != Status::ignored;
  const bool may_be_fixed = is_live && incomparable.empty();
  const std::int64_t needed = may_be_fixed ? passes_needed(finding.reproduction) : 1;
  const std::int64_t share = (std::min(needed, kMostPasses) + kReplayRounds - 1) / kReplayRounds;
  const Rerun rerun = rerun_while_it_passes(target, replay.body.program, finding.symptom, share);
  replay.passes += rerun.passes;
  replay.trial = {here, rerun.outcome};
  replay.detail = explain(rerun.verdict);

  if (rerun.outcome == TrialOutcome::passes) {
    if (may_be_fixed && round + 1 < kReplayRounds) return false;
    if (may_be_fixed && needed <= kMostPasses) {
      finding.status = Status::fixed;
    } else if (is_live) {
      replay.caveat = may_be_fixed ? "it fails too rarely for passes to tell" : incomparable;
    }
  } else if (rerun.outcome == TrialOutcome::fails && may_be_fixed) {
    replay.measured = {1, replay.passes + 1};
    finding.reproduction.failed += replay.measured.failed;
    finding.reproduction.runs += replay.measured.runs;
  } else if (is_judged(rerun.verdict) && finding.status == Status::fixed &&
             is_same_target(replay.body.environment, here)) {
    regress_if_confirmed(target, replay, rerun.verdict);
  }
  return true;
}

std::vector<Replay> replay_findings(const Arguments& arguments, std::vector<Id> ids) {
  wanted_environment(arguments);  // a bad flag is no fault of any one finding
  const bool stores = !arguments.has("dry-run");
  Store store(database_path(arguments), stores ? Store::Mode::writable : Store::Mode::existing);
  for (const Finding& finding : ids.empty() ? store.findings() : std::vector<Finding>{})
    ids.push_back(finding.id);
  std::vector<Replay> replays;
  replays.reserve(ids.size());
  for (const Id id : ids) replays.push_back({store.finding(id), store.finding_body(id)});

  for (const auto& [name, group] : grouped(arguments, replays)) {
    try {
      replay_group(arguments, group, [&](const Replay& replay) {
        std::cerr << '#' << replay.finding.id << ' ' << replay.trial.outcome << " with torch "
                  << replay.trial.environment.torch << '\n';
        if (stores) store_replay(replay, store);
      });
    } catch (const UserError& error) {
      // A database may hold findings from a GPU that this machine lacks.
      for (Replay* replay : group.replays) {
        if (replay->has_run) continue;
        replay->finding.status = replay->was;
        replay->trial.outcome = TrialOutcome::not_judged;
        replay->detail = error.what();
      }
    }
  }
  return replays;
}

std::string describe_unrun(const std::vector<Replay>& replays) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Replay& replay : replays) {
    if (!replay.has_run && replay.was != Status::ignored)
      by_reason[replay.detail].push_back(cat('#', replay.finding.id));
  }
  return join(by_reason, "\n", [](const auto& entry) {
    const auto& [reason, ids] = entry;
    const std::size_t named = std::min(ids.size(), kMostNamedFindings);
    return cat("could not replay ", join(std::span(ids).first(named), ", "),
               named < ids.size() ? cat(" and ", ids.size() - named, " more") : "", ": ", reason);
  });
}

}  // namespace viewfuzz
