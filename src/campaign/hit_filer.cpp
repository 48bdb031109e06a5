#include "campaign/hit_filer.h"

#include <algorithm>

#include "campaign/findings.h"
#include "campaign/regressions.h"
#include "campaign/reproduction.h"
#include "triage/traits.h"

namespace viewfuzz {
namespace {

// The very end of a timed run is kept for confirming.
constexpr std::chrono::seconds kConfirming{20};

// A regression is reduced for this long even if that takes the run past its time.
constexpr Seconds kLeastReducing{45};

constexpr Seconds kPostponement{30};

// With the run that confirmed it, a new finding has five.
constexpr int kFurtherRuns = 4;

constexpr std::size_t kMostResembled = 3;
constexpr std::size_t kMostChangedLines = 12;

constexpr const char* kCollectEnv =
    "from torch.utils import collect_env\nprint(collect_env.get_pretty_env_info())\n";

bool needs_new_worker(const Failure& failure) {
  return failure.kind == Kind::crash || failure.kind == Kind::timeout ||
         needs_sanitizer(symptom_of(failure));
}

}  // namespace

HitFiler::Work HitFiler::work_once(LaneTime time) {
  const double made_before = made_findings_;
  time.yield = made_findings_ / reductions_;
  time.wants_an_error = wants_an_error_;
  const std::optional<Hit> hit = store_.claim_hit(
      campaign_, lane_, [&](const std::vector<Hit>& waiting) { return choose(waiting, time); },
      settings_.shard);
  if (!hit) return Work::none;
  const std::optional<HitBody> body = store_.hit_body(hit->id);
  if (!body) return Work::other;
  const bool screens = is_screenable(*hit);
  const bool asks_baseline = baseline_ != nullptr && is_suspect(*hit) && hit->passed_on.empty();
  const std::int64_t on_witnesses = index_.compiles();
  IsolatedRegression isolated{TrialOutcome::passes, body->slice};
  if (asks_baseline && !screens)
    isolated = isolate_regression(target_, *baseline_, *hit, *body, settings_.shortcuts);
  Judge judge(target_, settings_.shortcuts,
              {asks_baseline ? baseline_ : nullptr, isolated.is_more_severe});
  if (screens) {
    screen(*hit, *body, judge);
  } else if (isolated.outcome == TrialOutcome::passes) {
    reduce(*hit, {isolated.program, body->program}, judge);
  } else if (isolated.was_disturbed) {
    postpone(*hit);
  } else if (isolated.outcome == TrialOutcome::fails) {
    store_.reclassify_hit(hit->id, TrialOutcome::fails);
  } else {
    store_.mark_unconfirmed(hit->id);
  }
  store_.charge(hit->id, isolated.compiles + judge.compiles() + index_.compiles() - on_witnesses,
                screens ? index_.next_id() : hit->screened);
  return made_findings_ > made_before ? Work::finding : Work::other;
}

// Another job may have filled the GPU for a while. The hit keeps waiting, so a gate cannot be
// green.
void HitFiler::postpone(const Hit& hit) { postponed_[hit.id] = after(kPostponement); }

void HitFiler::refresh() {
  const std::vector<Finding> findings = store_.findings();
  const std::vector<StoredWitness> witnesses = store_.witnesses_from(index_.next_id());
  for (const auto& [id, finding, signature, program, fingerprint] : witnesses) {
    if (fingerprint && !fingerprint->changed_function.empty())
      by_function_[fingerprint->changed_function] = {id, finding, signature};
  }
  index_.add(witnesses, findings);
  findings_.clear();
  for (const Finding& finding : findings) findings_[finding.id] = finding;
}

std::optional<std::size_t> HitFiler::choose(std::vector<Hit> waiting, LaneTime time) {
  // A hit on the user's own ops waits for a campaign that names them.
  const std::string& with = target_.environment().with;
  const std::string ours = kNeedsModule + with.substr(0, with.find(':'));
  std::erase_if(postponed_, [](const auto& one) { return one.second < Clock::now(); });
  for (Hit& hit : waiting) {
    hit.claimed = hit.claimed || postponed_.contains(hit.id) ||
                  std::ranges::any_of(hit.traits, [&](const std::string& trait) {
                    return names_a_module(trait) && trait != ours;
                  });
  }
  if (std::ranges::none_of(waiting, is_suspect) && (waiting.empty() || time.share == 0))
    return std::nullopt;
  refresh();
  std::vector<Finding> all;
  std::vector<Finding> regressions;
  for (const auto& [id, finding] : findings_) {
    all.push_back(finding);
    if (is_regression_here(finding) && turns_run_red(finding)) regressions.push_back(finding);
  }
  const auto screenable = [&](const Hit& hit) { return is_screenable(hit); };
  const std::optional<std::size_t> suspect = choose_suspect(waiting, regressions, time, screenable);
  return suspect ? suspect : choose_from_backlog(waiting, all, time, screenable);
}

bool HitFiler::is_regression_here(const Finding& finding) const {
  return is_regression(finding) && finding.baseline->campaign == campaign_;
}

// What may be a regression is never filed under an old bug.
BugIndex::Scope HitFiler::scope_for(const Hit& hit, bool with_fixed) const {
  return [this, &hit, with_fixed](const BugIndex::Entry& entry) -> std::optional<std::int64_t> {
    if (entry.known != nullptr) return is_suspect(hit) ? std::nullopt : std::optional(0);
    const Finding& finding = findings_.at(entry.finding);
    if ((is_suspect(hit) && !is_regression_here(finding)) || finding.severity < hit.severity ||
        (finding.status == Status::fixed && !with_fixed))
      return std::nullopt;
    return finding.hits;
  };
}

// Regressions that pass through one changed function, and no other, have that change as their
// cause.
std::string HitFiler::finding_in_function(const Hit& hit) const {
  const auto found = by_function_.find(hit.changed_function);
  if (found == by_function_.end() || hit.baseline != TrialOutcome::passes || hit.audit != 0)
    return "";
  const auto finding = findings_.find(found->second.finding);
  return finding != findings_.end() && is_regression_here(finding->second) &&
                 is_open(finding->second) && finding->second.severity >= hit.severity
             ? found->second.signature
             : "";
}

bool HitFiler::is_screenable(const Hit& hit) const {
  return !finding_in_function(hit).empty() ||
         (hit.audit == 0 &&
          index_.has_guess(hit.symptom, hit.traits, hit.screened, scope_for(hit, false)));
}

void HitFiler::screen(const Hit& hit, const HitBody& body, Judge& judge) {
  if (const std::string signature = finding_in_function(hit); !signature.empty())
    return store_.file_unreduced(hit.id, signature);
  const BugIndex::Entry* entry =
      index_.screen(judge, body.slice, hit.symptom, hit.screened, scope_for(hit, false));
  if (entry == nullptr) return;
  const std::optional<Id> finding = store_.finding_with(entry->signature);
  if (finding && store_.finding(*finding).severity >= hit.severity)
    return store_.file_unreduced(hit.id, entry->signature);
  if (entry->known == nullptr) return;
  // The first hit on a known bug. Its witness is reduced already.
  const auto is_known = [](Triage& reduced) {
    reduced.is_known_bug = true;
    return false;
  };
  Triage result =
      triage(judge, {entry->program}, hit.symptom, {.reduce = false, .is_known = is_known});
  if (result.result != Triage::Result::confirmed) return;
  result.witnesses = {*entry->live};
  if (entry->live->fingerprint.step) result.details.culprit = entry->live->fingerprint.step;
  result.details.workaround = workaround_of(entry->culprit.value_or(Culprit{}));
  Finding known;
  apply_known_bug(*entry->known, known);
  store_finding(hit, result, known, {entry->signature});
}

void HitFiler::reduce(const Hit& hit, const std::vector<Program>& programs, Judge& judge) {
  const Clock::time_point late = settings_.deadline - kConfirming;
  TriageOptions options{.reduce = settings_.reduce, .sanitize_until = late};
  if (judge.against().baseline != nullptr) {
    options.polish_until = std::max(late, after(kLeastReducing));
    options.budget = std::min<Seconds>(options.budget, options.polish_until - Clock::now());
  } else if (findings_.empty()) {
    // Unpolished and unblamed, a hit cannot be told from a finding. Any other waits for next time.
    options.polish_until = late;
  }
  std::vector<std::string> signatures;
  Finding known;
  options.is_duplicate = [&](const Program& program, const Failure& failure) {
    refresh();
    const BugIndex::Scope scope = scope_for(hit, false);
    const BugIndex::Entry* entry =
        index_.screen(judge, program, symptom_of(failure), 1, [&](const BugIndex::Entry& one) {
          return findings_.at(one.finding).severity >= failure.severity ? scope(one) : std::nullopt;
        });
    if (entry != nullptr) signatures = {entry->signature};
    return entry != nullptr;
  };
  options.is_known = [&](Triage& reduced) {
    signatures = signatures_for(hit, reduced, known);
    reduced.is_known_bug = known.status == Status::known;
    const std::optional<Id> old = store_.finding_with(signatures.back());
    if (!old) return false;
    const Finding finding = store_.finding(*old);
    return finding.severity >= reduced.failure.severity &&
           (is_unmarked(known) || !is_unmarked(finding)) &&
           (!is_suspect(hit) || is_regression_here(finding));
  };
  options.on_progress = [&](const Program& smaller, const Failure& failure,
                            const Backend& backend) {
    if (backend == target_.environment().backend && symptom_of(failure) == hit.symptom)
      store_.save_progress(hit.id, smaller);
  };
  const Triage result = triage(judge, programs, hit.symptom, options);
  if (hit.audit == 0) ++reductions_;
  wants_an_error_ = !is_an_error(hit);
  if (result.result == Triage::Result::unconfirmed && judge.was_disturbed()) {
    postpone(hit);
  } else if (result.result == Triage::Result::unconfirmed) {
    store_.mark_unconfirmed(hit.id);
  } else if (result.result == Triage::Result::duplicate) {
    store_.file_duplicate(hit.id, signatures, result.witnesses);
  } else {
    made_findings_ += result.is_known_bug ? 0 : 1;
    store_finding(hit, result, known, signatures);
  }
}

// The last one decides which finding the hit belongs to. `known` gets what a known bug says of it.
std::vector<std::string> HitFiler::signatures_for(const Hit& hit, Triage& reduced, Finding& known) {
  refresh();
  Hit seen = hit;
  seen.severity = reduced.failure.severity;
  seen.audit = 0;
  if (is_suspect(hit)) {
    const std::vector<ChangedLine> lines =
        needs_new_worker(reduced.failure)
            ? std::vector<ChangedLine>{}
            : changed_lines_of(target_, settings_.change, reduced.program);
    for (const ChangedLine& line :
         std::span(lines).first(std::min(lines.size(), kMostChangedLines)))
      reduced.details.changed_lines.push_back(describe(line));
    seen.changed_function = only_function(lines);
    seen.baseline = TrialOutcome::passes;
    for (Witness& witness : reduced.witnesses) {
      witness.fingerprint.baseline =
          hit.passed_on.empty() ? baseline_->environment().sources : hit.passed_on;
      witness.fingerprint.changed_function = seen.changed_function;
    }
  }
  const std::string own = signature_of(reduced.witnesses.front().fingerprint);
  if (const std::string signature = finding_in_function(seen); !signature.empty())
    return {own, signature};
  const BugIndex::Scope scope = scope_for(seen, true);
  const BugIndex::Entry* found = index_.identify(reduced.witnesses, [&](const auto& entry) {
    return entry.known == nullptr ? scope(entry) : std::nullopt;
  });
  if (found != nullptr && !is_unmarked(findings_.at(found->finding)))
    return {own, found->signature};
  const BugIndex::Entry* bug = index_.identify(reduced.witnesses, [](const auto& entry) {
    return entry.known != nullptr ? std::optional<std::int64_t>(0) : std::nullopt;
  });
  if (bug != nullptr) apply_known_bug(*bug->known, known);
  // A known bug that the baseline does not have gets its link, and is a regression all the same.
  if (is_suspect(hit)) known.status = Status::fresh;
  if (found != nullptr) return {own, found->signature};
  if (bug != nullptr && !is_suspect(hit)) {
    // Whoever ignored a finding did not ignore more severe ones.
    const auto joined = findings_.find(store_.owner_of(bug->signature));
    if (joined == findings_.end() || joined->second.status != Status::ignored ||
        joined->second.severity >= seen.severity)
      return {own, bug->signature};
  }
  std::vector<std::string>& titles = reduced.details.resembles;
  for (const BugIndex::Entry* entry : index_.resembling(reduced.witnesses.front().fingerprint)) {
    const std::string& title =
        entry->known != nullptr ? entry->known->title : findings_.at(entry->finding).title;
    if (entry != bug && titles.size() < kMostResembled && std::ranges::count(titles, title) == 0)
      titles.push_back(title);
  }
  return {own};
}

void HitFiler::store_finding(const Hit& hit, const Triage& result, const Finding& known,
                             const std::vector<std::string>& signatures) {
  Finding finding = finding_of(result);
  std::tie(finding.status, finding.link, finding.note) =
      std::tie(known.status, known.link, known.note);
  std::optional<BaselineResult> compared;
  if (baseline_ != nullptr) {
    const int passes = needs_new_worker(result.failure) ? 1 : kFurtherRuns;
    compared = compare_on_baseline(target_, *baseline_, result.program, finding.symptom, passes);
    compared->name = settings_.baseline_name;
    // An old bug stood before it. It starts again as a regression, which takes more confirming.
    if (compared->is_regression && !is_suspect(hit) && hit.audit == 0 &&
        finding.symptom == hit.symptom && hit.baseline != TrialOutcome::not_judged) {
      store_.save_progress(hit.id, result.program);
      return store_.reclassify_hit(hit.id, TrialOutcome::passes);
    }
    compared->is_regression = compared->is_regression && is_suspect(hit);
  } else if (!hit.passed_on.empty()) {
    compared = {hit.passed_on, TrialOutcome::passes, true};
  }
  if (compared) compared->campaign = campaign_;
  finding.baseline = compared;
  store_.add_finding(campaign_, hit.id, signatures, finding,
                     {result.program, result.failure.error.traceback, result.repro, result.details,
                      result.witnesses});

  if (store_.wants_collect_env(campaign_)) {
    if (const ScriptResult printed = target_.run_script(kCollectEnv); printed.exit_code == 0)
      store_.save_collect_env(campaign_, printed.output);
  }
  // The finding is stored by now, so running out of time loses only the measurement. An older
  // finding that this one has joined keeps its own program.
  const Id id = store_.owner_of(signatures.back());
  if (settings_.reduce && !needs_new_worker(result.failure) &&
      store_.finding_body(id).program == result.program) {
    store_.count_runs(id,
                      measure_reproduction(target_, result.program, finding.symptom, kFurtherRuns));
  }
}

}  // namespace viewfuzz
