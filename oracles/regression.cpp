#include "oracles/regression.h"

#include <algorithm>
#include <set>

#include "oracles/symptom.h"

namespace viewfuzz {
namespace {

bool is_a_stop(const Failure& failure) { return stops_the_run(failure.kind); }

Severity own_severity(const Failure& failure) {
  return failure.best_effort.value_or(failure.severity);
}

// Releases reword an error, or move it to another function, but seldom both.
bool is_same_error(const Failure& here, const Failure& there) {
  return here.kind == there.kind && here.error.type == there.error.type &&
         (scrub(headline(here.error)) == scrub(headline(there.error)) ||
          raising_frame(here.error) == raising_frame(there.error));
}

// A tensor of the wrong dtype or shape is not looked at any further, nor are the gradients.
bool leaves_unjudged(const Failure& there, const Failure& here) {
  return (there.kind == Kind::shape || there.kind == Kind::dtype) &&
         (there.subject == here.subject || there.subject == here.other ||
          there.subject.role == TensorRef::Role::none || here.kind == Kind::grad);
}

// Returns whether any wrong element is left.
bool drop_elements_of(const Failure& there, Failure& here) {
  std::set<std::int64_t> old;
  for (const std::size_t index : there.wrong) old.insert(number_at(there.allowed, index));
  const auto is_old = [&](std::size_t index) {
    return old.contains(number_at(here.allowed, index));
  };
  std::erase_if(here.wrong, is_old);
  if (here.wrong.empty()) return false;
  for (std::size_t index = 0; index < here.allowed.bounds.size(); ++index) {
    if (is_old(index)) here.allowed.bounds[index] = {.range = interval::anything()};
  }
  here.first_wrong = here.wrong.front();
  here.detail = here.detail_at(here.first_wrong);
  return true;
}

// Takes out of a failure what the baseline has too, and returns whether that was all of it.
bool is_all_old(Failure& here, const Failures& theirs) {
  for (const Failure& there : theirs) {
    if (is_a_stop(here) || is_a_stop(there)) {
      if (is_same_error(here, there)) return true;
      continue;
    }
    if (there.call != here.call) continue;
    if (leaves_unjudged(there, here)) return true;
    if (there.kind != here.kind || there.subject != here.subject || there.other != here.other ||
        there.variable.first != here.variable.first || own_severity(there) < own_severity(here))
      continue;
    // A more severe failure lists only its more severe elements.
    if (here.wrong.empty() || own_severity(there) > own_severity(here) ||
        !drop_elements_of(there, here))
      return true;
  }
  return false;
}

}  // namespace

BaselineComparison compare_with_baseline(const Verdict& here, const Verdict& there) {
  Failures ours = all_failures(here);
  std::ranges::stable_sort(ours, std::greater{}, &Failure::severity);
  const bool refuses = there.outcome == Outcome::refused;
  if (!is_judged(there) && !refuses) return {.old = std::move(ours)};
  const Failures theirs = all_failures(there);
  const bool stops = refuses || std::ranges::any_of(theirs, is_a_stop);
  const bool is_wrong = !theirs.empty() && theirs.front().severity != Severity::low;
  BaselineComparison comparison;
  for (Failure& failure : ours) {
    Failures& list = is_all_old(failure, theirs)                 ? comparison.old
                     : stops || (is_a_stop(failure) && is_wrong) ? comparison.unclear
                                                                 : comparison.regressions;
    list.push_back(std::move(failure));
  }
  return comparison;
}

bool has_become_more_severe(const Failure& failure, const Verdict& there) {
  // A refusal is an error too, and so as bad as any other.
  return failure.severity >
         (there.failures.empty() ? Severity::medium : there.failures.front().severity);
}

Failures regressions_in(const Verdict& here, const Verdict& there, bool with_more_severe) {
  BaselineComparison comparison = compare_with_baseline(here, there);
  for (Failure& failure : comparison.unclear) {
    if (with_more_severe && has_become_more_severe(failure, there))
      comparison.regressions.push_back(std::move(failure));
  }
  std::ranges::stable_sort(comparison.regressions, std::greater{}, &Failure::severity);
  return std::move(comparison.regressions);
}

std::pair<Failure, TrialOutcome> most_telling_failure(const Verdict& here, const Verdict& there) {
  const auto [regressions, unclear, old] = compare_with_baseline(here, there);
  const auto matters = [](const Failures& list) {
    return !list.empty() && list.front().severity != Severity::low;
  };
  if (matters(unclear) && !matters(regressions))
    return {unclear.front(), TrialOutcome::fails_differently};
  if (!regressions.empty()) return {regressions.front(), TrialOutcome::passes};
  return {here.failures.front(), is_judged(there) ? TrialOutcome::fails : TrialOutcome::not_judged};
}

}  // namespace viewfuzz
