#include "oracles/added_calls.h"

#include <algorithm>

#include "ir/phrases.h"
#include "python/render.h"

namespace viewfuzz {
namespace {

template <typename Item>
std::vector<Item> items_at(const std::vector<Item>& items, const std::vector<std::size_t>& places) {
  std::vector<Item> chosen;
  for (const std::size_t place : places) {
    if (place < items.size()) chosen.push_back(items[place]);
  }
  return chosen;
}

bool fails_above_low(const Verdict& verdict) {
  return !verdict.failures.empty() && verdict.failures.front().severity != Severity::low;
}

}  // namespace

bool takes_probing_calls(const Program& program) { return has_python(program); }

Verdict judge_with_added_calls(Program& program, std::size_t own, Expectation strict,
                               Observation seen, const Backend& backend) {
  const bool probes = takes_probing_calls(program);
  const std::vector<Call> calls = std::move(program.calls);
  const Expectation expected = std::move(strict);
  const std::vector<ObservedCall> eager = std::move(seen.eager.calls);
  const std::vector<ObservedCall> compiled = std::move(seen.compiled.calls);
  const auto verdict_on = [&](const std::vector<std::size_t>& places) {
    program.calls = items_at(calls, places);
    seen.eager.calls = items_at(eager, places);
    seen.compiled.calls = items_at(compiled, places);
    return make_verdict(program, items_at(expected, places), seen, backend);
  };

  // A worker that dies does not say in which call.
  const RunStatus status = seen.compiled.status;
  const auto may_be_the_cause = [&](std::size_t call) {
    if (seen.eager.status == RunStatus::died || status == RunStatus::died ||
        status == RunStatus::hung)
      return true;
    return status == RunStatus::raised &&
           (probes ? call == compiled.size() : compiled.size() >= std::min(own, kWatchedCalls));
  };
  std::vector<std::size_t> kept;
  std::vector<std::size_t> usable;
  for (std::size_t c = 0; c < calls.size(); ++c) {
    if (c < own) {
      kept.push_back(c);
    } else if (c >= eager.size() || !why_eager_is_unusable(expected[c], eager[c])) {
      (may_be_the_cause(c) ? kept : usable).push_back(c);
    }
  }
  Verdict verdict = verdict_on(kept);
  if (!is_judged(verdict) || status != RunStatus::returned) return verdict;
  std::int64_t data_sets = std::ssize(kept);
  // Extreme data overflow and give signed zeros all the time, so a low failure there is no news.
  for (auto c = usable.begin(); c != usable.end() && !fails_above_low(verdict); ++c) {
    // One with other sizes may have run in eager on both sides.
    if (std::ranges::count(std::span(calls).first(own), calls[*c].inputs, &Call::inputs) > 0)
      ++data_sets;
    if (!fails_above_low(verdict_on({*c}))) continue;
    kept.push_back(*c);
    verdict = verdict_on(kept);
  }
  program.calls = items_at(calls, kept);
  // Most probing calls run in eager on both sides.
  if (!probes) verdict.data_sets = data_sets;
  return verdict;
}

}  // namespace viewfuzz
