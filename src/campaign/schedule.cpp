#include "campaign/schedule.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace viewfuzz {
namespace {

// Of the time for triage, hits that resemble a finding get as much as reducing has been worth.
constexpr double kLeastShareForFamiliar = 0.25;
constexpr double kSharePerYield = 1.6;
constexpr double kUsualSeconds = 20;  // to reduce one hit

// A low regression turns nothing red, so the search for one that does keeps most of the time.
constexpr double kShareForLowSuspects = 0.05;

// How many hits the findings that this one resembles already have.
std::int64_t familiarity(const Hit& hit, const std::vector<Finding>& findings) {
  std::int64_t hits = 0;
  for (const Finding& finding : findings) {
    if (finding.status != Status::fixed && finding.symptom == hit.symptom &&
        std::includes(hit.traits.begin(), hit.traits.end(), finding.traits.begin(),
                      finding.traits.end())) {
      hits += finding.hits;
    }
  }
  return hits;
}

bool is_affordable(const Hit& hit, bool novel, LaneTime time) {
  if (time.share >= 1 || (novel && time.draining)) return true;
  if (novel && hit.severity != Severity::low)
    return time.closing || time.triaging <= time.share * time.elapsed;
  // Charged in advance, so that these never use up the start of a short run.
  const double part =
      novel ? 1 : std::clamp(kSharePerYield * time.yield, kLeastShareForFamiliar, 1.0);
  return !time.closing && time.triaging + kUsualSeconds <= part * time.share * time.elapsed;
}

std::optional<std::size_t> choose_among(const std::function<bool(const Hit&)>& is_wanted,
                                        const std::vector<Hit>& waiting,
                                        const std::vector<Finding>& findings, LaneTime time,
                                        const IsScreenable& is_screenable) {
  std::vector<const Hit*> claimed;
  std::map<std::string_view, std::int64_t> with_message;
  for (const Hit& hit : waiting) {
    if (is_an_error(hit)) ++with_message[hit.symptom];
    if (hit.claimed && hit.audit == 0 && is_wanted(hit)) claimed.push_back(&hit);
  }
  std::optional<std::size_t> best;
  std::tuple<std::int64_t, bool, bool, std::int64_t, std::int64_t> best_cost;
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    const Hit& hit = waiting[i];
    const std::int64_t rivals =
        std::count_if(claimed.begin(), claimed.end(),
                      [&](const Hit* other) { return other->symptom == hit.symptom; });
    // Hits with one error message will all be filed by whichever lane is reducing one of them.
    const bool is_error = is_an_error(hit);
    if (hit.claimed || !is_wanted(hit)) continue;
    const bool has_time =
        time.draining || time.closing || time.triaging <= time.share * time.elapsed;
    if (has_time && (hit.audit != 0 ? !time.closing : is_screenable(hit))) return i;
    if (hit.audit != 0 || (is_error && rivals > 0)) continue;
    const std::int64_t familiar = familiarity(hit, findings) + rivals / 2;
    const std::tuple cost{familiar, hit.severity == Severity::low, is_error != time.wants_an_error,
                          -with_message[hit.symptom], hit.ops};
    if (is_affordable(hit, familiar == 0, time) && (!best || cost < best_cost)) {
      best = i;
      best_cost = cost;
    }
  }
  return best;
}

}  // namespace

std::optional<std::size_t> choose_suspect(const std::vector<Hit>& waiting,
                                          const std::vector<Finding>& regressions, LaneTime time,
                                          const IsScreenable& is_screenable) {
  time.share = kUsualTriageShare;
  LaneTime urgent = time;
  urgent.draining = time.draining || regressions.empty();
  const auto could_turn_red = [](const Hit& hit) {
    return hit.baseline == TrialOutcome::passes && hit.severity != Severity::low && hit.audit == 0;
  };
  const std::optional<std::size_t> first =
      choose_among(could_turn_red, waiting, regressions, urgent, is_screenable);
  if (first) return first;
  const bool has_time_for_low =
      time.draining || time.triaging + kUsualSeconds <= kShareForLowSuspects * time.elapsed;
  const auto is_wanted = [&](const Hit& hit) {
    return is_suspect(hit) && (hit.severity != Severity::low || has_time_for_low);
  };
  return choose_among(is_wanted, waiting, regressions, time, is_screenable);
}

std::optional<std::size_t> choose_from_backlog(const std::vector<Hit>& waiting,
                                               const std::vector<Finding>& findings, LaneTime time,
                                               const IsScreenable& is_screenable) {
  if (time.share == 0) return std::nullopt;
  return choose_among(std::not_fn(is_suspect), waiting, findings, time, is_screenable);
}

}  // namespace viewfuzz
