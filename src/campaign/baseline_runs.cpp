#include "campaign/baseline_runs.h"

#include "campaign/regressions.h"
#include "campaign/reproduction.h"
#include "oracles/regression.h"
#include "target/protocol.h"

namespace viewfuzz {
namespace {

constexpr std::int64_t kMostPassesOnBaseline = 20;

bool has_new_error(const Verdict& here, const Verdict& there) {
  const auto [failure, outcome] = most_telling_failure(here, there);
  return failure.kind == Kind::compile_error && outcome != TrialOutcome::fails;
}

}  // namespace

void BaselineRuns::compare_old_findings() {
  while (const std::optional<Id> id = store_.claim_comparison(campaign_)) {
    const Finding finding = store_.finding(*id);
    BaselineResult result =
        compare_on_baseline(target_, baseline_, store_.finding_body(*id).program, finding.symptom,
                            std::min(passes_needed(finding.reproduction), kMostPassesOnBaseline));
    result.name = settings_.baseline_name;
    result.campaign = campaign_;
    store_.add_comparison(*id, result);
  }
}

void BaselineRuns::note_markers(const Markers& markers) {
  Markers first;
  for (const Marker marker : markers) {
    if (noted_.insert(marker).second) first.push_back(marker);
  }
  store_.reach_markers(campaign_, first);
}

std::optional<bool> BaselineRuns::code_differs(const Aim& aim, const Candidate& candidate,
                                               const Verdict& verdict, RunOptions run_options) {
  Random random(settings_.seed, ~static_cast<std::uint64_t>(candidate.index));
  if (verdict.outcome != Outcome::agree || verdict.code_digest == 0 ||
      candidate.source == Candidate::Source::more_data || candidate.program.compile.disk_cache ||
      !aim.wants_comparison(random, candidate.program, verdict.markers))
    return std::nullopt;
  run_options.is_dry = run_options.shortcuts && !is_cuda(target_.environment());
  const std::uint32_t digest = judge(baseline_, candidate.program, run_options).code_digest;
  return digest == 0 ? std::nullopt : std::optional(digest != verdict.code_digest);
}

std::vector<std::optional<Verdict>> BaselineRuns::judge_hits(
    const std::vector<Candidate>& candidates, std::vector<Verdict>& verdicts,
    const RunOptions& run_options) {
  std::vector<std::size_t> places;
  std::vector<Program> programs;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const bool may_be_fixed =
        candidates[i].witness_of != nullptr && verdicts[i].outcome == Outcome::agree;
    if (verdicts[i].outcome != Outcome::diverge && !may_be_fixed) continue;
    places.push_back(i);
    programs.push_back(candidates[i].program);
  }
  std::vector<std::optional<Verdict>> results(candidates.size());
  std::vector<Verdict> theirs = judge_all(baseline_, programs, run_options);
  for (std::size_t k = 0; k < places.size(); ++k) {
    Verdict& here = verdicts[places[k]];
    Verdict& there = results[places[k]].emplace(std::move(theirs[k]));
    if (there.is_transient) there = judge(baseline_, programs[k], run_options);
    if (here.outcome == Outcome::agree) {
      const KnownBug& bug = *candidates[places[k]].witness_of;
      if (there.outcome == Outcome::diverge) store_.add_fix(campaign_, {bug.title, bug.link});
    } else if (skips_dynamo(programs[k], run_options) && has_new_error(here, there)) {
      RunOptions through_dynamo = run_options;
      through_dynamo.may_skip_dynamo = false;
      here = judge_firmly(target_, programs[k], through_dynamo);
      there = judge_firmly(baseline_, programs[k], through_dynamo);
    }
  }
  return results;
}

}  // namespace viewfuzz
