#include "cli/replays.h"

#include <iostream>

#include "cli/workshop.h"
#include "ir/error.h"
#include "triage/judge.h"
#include "triage/repro.h"

namespace viewfuzz {
namespace {

// A pass on another device or backend says nothing of whether the bug is still there.
bool is_like_for_like(const Environment& a, const Environment& b) {
  return is_cuda(a) == is_cuda(b) && a.backend == b.backend && a.subclass == b.subclass;
}

void replay_one(Target& target, Replay& replay) {
  Finding& finding = replay.finding;
  const Program& program = replay.body.program;
  Verdict verdict = judge(target, program);
  // A race may pass once by chance.
  if (outcome_for(finding.symptom, verdict) == "passes" && finding.status != "fixed")
    verdict = judge(target, program);
  replay.trial = {target.environment(), outcome_for(finding.symptom, verdict)};
  replay.detail = explain(verdict);
  if (finding.status == "ignored" ||
      !is_like_for_like(replay.body.environment, target.environment()))
    return;
  if (replay.trial.outcome == "passes") finding.status = "fixed";
  if (replay.trial.outcome != "fails" || finding.status != "fixed") return;
  const Failure failure = find_symptom(verdict, finding.symptom).value_or(verdict.failures.front());
  if (target.run_script(render_repro(program, failure, target.environment(), target.timeout()))
          .exit_code == 1) {
    finding.status = "regressed";
  } else {
    replay.trial.outcome = "not judged";
    replay.detail = "it fails, but not in a fresh process";
  }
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
    found.python.clear();
    found.device = is_cuda(found) ? "cuda" : "cpu";
    found.sanitize = needs_sanitizer(replay.finding.symptom);
    const Environment wanted = wanted_environment(arguments, found);
    ReplayGroup& group =
        groups[cat(wanted.device, ' ', wanted.backend, ' ', wanted.subclass, ' ', wanted.sanitize)];
    group.wanted = wanted;
    group.replays.push_back(&replay);
  }
  return groups;
}

void replay_group(const Arguments& arguments, const ReplayGroup& group, Store& store) {
  Workshop workshop(arguments, group.wanted, group.replays.size());
  std::mutex storing;
  workshop.crew.for_each(group.replays.size(), [&](std::size_t seat, std::size_t index) {
    Replay& replay = *group.replays[index];
    replay_one(workshop.proven(seat), replay);
    const std::lock_guard lock(storing);
    std::cerr << '#' << replay.finding.id << ' ' << replay.trial.outcome << " with torch "
              << replay.trial.environment.torch << '\n';
    if (arguments.has("dry-run")) return;
    store.add_trial(replay.finding.id, replay.trial);
    if (replay.finding.status != replay.was) store.mark(replay.finding, Author::run);
  });
}

}  // namespace

std::vector<Replay> replay_findings(const Arguments& arguments, std::vector<Id> ids) {
  Store store(database_path(arguments), Store::Mode::existing);
  for (const Finding& finding : ids.empty() ? store.findings() : std::vector<Finding>{})
    ids.push_back(finding.id);
  std::vector<Replay> replays;
  replays.reserve(ids.size());
  for (const Id id : ids) replays.push_back({store.finding(id), store.finding_body(id)});

  const std::map<std::string, ReplayGroup> groups = grouped(arguments, replays);
  std::size_t unusable = 0;
  for (const auto& [name, group] : groups) {
    try {
      replay_group(arguments, group, store);
    } catch (const UserError& error) {
      // A database may hold findings from a GPU that this machine lacks.
      if (++unusable == groups.size()) throw;
      for (Replay* replay : group.replays) replay->detail = error.what();
    }
  }
  return replays;
}

}  // namespace viewfuzz
