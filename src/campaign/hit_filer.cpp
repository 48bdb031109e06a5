#include "campaign/hit_filer.h"

#include <algorithm>

#include "campaign/findings.h"
#include "campaign/reproduction.h"
#include "triage/causes.h"
#include "triage/duplicates.h"

namespace viewfuzz {
namespace {

// The very end of a timed run is kept for confirming.
constexpr std::chrono::seconds kConfirming{20};

// Beyond this many failed guesses, reducing the hit is the cheaper way.
constexpr std::size_t kMostGuesses = 3;

// With the run that confirmed it, a new finding has five.
constexpr int kFurtherRuns = 4;

constexpr const char* kCollectEnv =
    "from torch.utils import collect_env\nprint(collect_env.get_pretty_env_info())\n";

}  // namespace

bool HitFiler::work_once(LaneTime time) {
  time.yield = findings_ / reductions_;
  const std::optional<Hit> hit = store_.claim_hit(
      campaign_, lane_,
      [&](const std::vector<Hit>& waiting) -> std::optional<std::size_t> {
        if (waiting.empty()) return std::nullopt;
        refresh_patterns();
        return choose_hit(waiting, store_.findings(), time,
                          [&](const Hit& one) { return !untried_patterns(one).empty(); });
      },
      settings_.shard);
  if (!hit) return false;
  const std::optional<HitBody> body = store_.hit_body(hit->id);
  if (!body) return true;
  if (untried_patterns(*hit).empty()) {
    reduce(*hit, *body);
  } else {
    screen(*hit, *body);
  }
  return true;
}

void HitFiler::refresh_patterns() {
  std::map<Id, Pattern> parsed;
  for (KnownPattern& known : patterns_)
    parsed.emplace(known.signature.id, std::move(known.pattern));
  patterns_.clear();
  for (Signature& signature : store_.signatures()) {
    const auto old = parsed.find(signature.id);
    if (std::optional<Pattern> pattern =
            old != parsed.end() ? std::move(old->second) : pattern_of(signature.text))
      patterns_.push_back({std::move(signature), std::move(*pattern)});
  }
}

std::vector<const HitFiler::KnownPattern*> HitFiler::untried_patterns(const Hit& hit) const {
  std::vector<const KnownPattern*> found;
  for (const KnownPattern& known : patterns_) {
    if (hit.audit == 0 && known.signature.id > hit.screened &&
        could_be(known.pattern, hit.symptom, hit.traits))
      found.push_back(&known);
  }
  return found;
}

void HitFiler::screen(const Hit& hit, const HitBody& body) {
  std::vector<const KnownPattern*> guesses = untried_patterns(hit);
  // A hit that has all of several traits has them less likely by chance.
  const auto promise = [](const KnownPattern* known) {
    return (known->signature.hits + 1) << (2 * known->pattern.traits.size());
  };
  std::stable_sort(
      guesses.begin(), guesses.end(),
      [&](const KnownPattern* a, const KnownPattern* b) { return promise(a) > promise(b); });
  guesses.resize(std::min(guesses.size(), kMostGuesses));
  Judge judge(target_, settings_.shortcuts);
  const auto right = std::find_if(guesses.begin(), guesses.end(), [&](const KnownPattern* known) {
    return is_explained_by(known->pattern, judge, body.slice, hit.symptom);
  });
  if (right != guesses.end()) store_.file_by_pattern(hit.id, (*right)->signature.text);
  store_.charge(hit.id, judge.compiles(), patterns_.back().signature.id);
}

void HitFiler::reduce(const Hit& hit, const HitBody& body) {
  Judge judge(target_, settings_.shortcuts);
  const Clock::time_point late = settings_.deadline - kConfirming;
  // Unpolished and unblamed, a hit cannot be told from a finding. It had better wait for next time.
  const bool may_hurry = store_.findings().empty();
  Triage result = triage(
      judge, {body.slice, body.program}, hit.symptom,
      {.reduce = settings_.reduce,
       .polish_until = may_hurry ? late : Clock::time_point::max(),
       .sanitize_until = late,
       .is_known =
           [&](const std::string& signature) { return store_.finding_with(signature).has_value(); },
       .on_progress =
           [&](const Program& smaller, const Failure& failure, const Backend& backend) {
             if (backend == target_.environment().backend && symptom_of(failure) == hit.symptom)
               store_.save_progress(hit.id, smaller);
           }});
  if (hit.audit == 0) ++reductions_;
  if (result.result == Triage::Result::confirmed) ++findings_;
  Id finding = 0;
  if (result.result == Triage::Result::unconfirmed) {
    store_.mark_unconfirmed(hit.id);
  } else if (result.result == Triage::Result::duplicate) {
    store_.file_duplicate(hit.id, result.signatures);
  } else {
    finding = store_finding(hit.id, result);
  }
  store_.charge(hit.id, judge.compiles(), hit.screened);
  // Each run of these would cost a new worker.
  const bool needs_new_worker = result.failure.kind == Kind::crash ||
                                result.failure.kind == Kind::timeout ||
                                needs_sanitizer(hit.symptom);
  if (finding != 0 && settings_.reduce && !needs_new_worker) measure(finding, result.program);
}

// The finding is stored by now, so running out of time loses only the measurement.
void HitFiler::measure(Id finding, const Program& program) {
  // An older finding that this one has joined keeps its own program.
  if (store_.finding_body(finding).program != program) return;
  store_.count_runs(finding, measure_reproduction(target_, program, store_.finding(finding).symptom,
                                                  kFurtherRuns));
}

Id HitFiler::store_finding(Id hit, Triage result) {
  Finding finding = finding_of(result);
  std::vector<std::string> causes =
      settings_.reduce ? causes_of(result) : std::vector<std::string>{};
  // Whoever ignored a finding did not ignore graver ones.
  std::erase_if(causes, [&](const std::string& cause) {
    const Id id = store_.owner_of(cause);
    if (id == 0) return false;
    const Finding owner = store_.finding(id);
    return owner.status == Status::ignored && is_more_severe(finding, owner);
  });
  // All that match one known bug are one finding.
  if (const KnownBug* bug = apply_known_bugs(settings_.known_bugs, finding, result.program,
                                             result.details, target_.environment()))
    causes.push_back(cat("known bug: ", bug->title, " |"));
  // The last signature decides.
  std::stable_partition(causes.begin(), causes.end(),
                        [&](const std::string& cause) { return store_.owner_of(cause) == 0; });
  const bool is_settled = !causes.empty() && store_.owner_of(causes.back()) != 0;
  result.signatures.insert(is_settled ? result.signatures.end() : result.signatures.begin(),
                           causes.begin(), causes.end());
  store_.add_finding(
      campaign_, hit, result.signatures, finding,
      {result.program, result.failure.error.traceback, result.repro, result.details});

  if (store_.wants_collect_env(campaign_)) {
    if (const ScriptResult printed = target_.run_script(kCollectEnv); printed.exit_code == 0)
      store_.save_collect_env(campaign_, printed.output);
  }
  return store_.owner_of(result.signatures.back());
}

}  // namespace viewfuzz
