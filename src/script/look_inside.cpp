#include "script/look_inside.h"

#include "script/call_envelopes.h"

namespace viewfuzz {
namespace {

// As a share of the largest result.
constexpr double kWidthThatHidesAFault = 1e-3;
constexpr double kWidthThatShowsNothing = 0.25;

std::optional<TensorNumber> wrong_tensor(const Failure& failure, const ScriptCall& seen) {
  using enum TensorRef::Role;
  if (failure.subject.role == none || failure.subject.role == input) return std::nullopt;
  return number_in(seen.observation.eager.calls.at(0), failure.subject);
}

Verdict verdict_on_a_wrong_piece(const Inside& inside, const Inside::Element& wrong) {
  const SourcePlace& place = inside.places.front();
  const std::string detail =
      cat(place.is_gradient ? "the gradient from " : "the result of ", op_in_module(place),
          wrong.subscript.empty() ? "" : " at ", wrong.subscript, ": ",
          contrast(Backend::inductor, wrong.eager, wrong.compiled));
  if (inside.shows_in_the_call)
    return {Outcome::diverge,
            {{.kind = place.is_gradient ? Kind::grad : Kind::value, .detail = detail}}};
  return {
      Outcome::inconclusive,
      {},
      cat("an op is wrong when it is compiled apart from the others, and the call's own results "
          "are too noisy to show whether it is wrong there: ",
          detail)};
}

}  // namespace

std::string op_in_module(const SourcePlace& place) {
  return one_line(cat(place.op, place.module.empty() ? "" : " in ", place.module));
}

void look_inside(JudgedCall& judged, const ScriptCall& seen, CallProbe& probe, bool locates) {
  if (seen.observation.compiled.status != RunStatus::returned || !seen.observation.backend_ran)
    return;
  const Failures& failures = judged.verdict.failures;
  const bool is_severe = !failures.empty() && failures.front().severity != Severity::low;
  const bool may_hide_a_fault =
      !is_severe && judged.measured && seen.ops > kOpsOfAModel &&
      (judged.widest > kWidthThatHidesAFault || seen.is_narrow || !is_judged(judged.verdict));
  const std::optional<TensorNumber> tensor =
      locates && !failures.empty() ? wrong_tensor(failures.front(), seen) : std::nullopt;
  const bool is_in_data = is_severe && !failures.front().allowed.bounds.empty();
  if (!may_hide_a_fault && !tensor) return;
  judged.inside = probe.inside(tensor, is_in_data);
  const bool saw_nothing = !judged.inside || judged.inside->pieces == 0;
  if (may_hide_a_fault && saw_nothing && judged.widest > kWidthThatShowsNothing &&
      judged.verdict.outcome == Outcome::agree) {
    judged.verdict = {Outcome::inconclusive,
                      {},
                      "rounding could hide a large fault in its results, and its ops could not be "
                      "judged one by one"};
  }
  if (!may_hide_a_fault || !judged.inside || !judged.inside->wrong) return;
  judged.verdict = verdict_on_a_wrong_piece(*judged.inside, *judged.inside->wrong);
}

}  // namespace viewfuzz
