#include "oracles/verdict.h"

#include <algorithm>
#include <array>

#include "ir/environment.h"
#include "oracles/real_sizes.h"
#include "reference/expect.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kKilled =
    "the worker was killed from outside, perhaps for lack of memory";

Verdict unjudged(Outcome outcome, std::string_view reason) {
  return {outcome, {}, std::string(reason)};
}

Verdict transient(std::string reason) {
  return {.outcome = Outcome::inconclusive, .reason = std::move(reason), .is_transient = true};
}

}  // namespace

std::optional<Verdict> reason_not_to_judge(const Expectation& strict, const Observation& seen,
                                           bool quantized, const Backend& backend,
                                           const Workload& workload) {
  const SideResult& eager = seen.eager;
  const SideResult& compiled = seen.compiled;
  if (eager.status == RunStatus::killed || compiled.status == RunStatus::killed)
    return transient(std::string(kKilled));
  for (const SideResult* side : {&eager, &compiled}) {
    if (is_shortage(side->error) &&
        (side == &eager || !is_absurd_allocation(side->error, workload)))
      return transient("the machine ran short: " + headline(side->error));
    if (is_lost_gpu(side->error)) return transient("the GPU was lost: " + headline(side->error));
  }
  if (eager.status == RunStatus::hung)
    return unjudged(Outcome::inconclusive, "eager does not finish in time");
  if (eager.status == RunStatus::died) {
    // What ran before it in the same process may be the cause.
    const std::string message = headline(eager.error);
    Verdict verdict = transient(
        cat("eager itself crashes with ", eager.error.type, message.empty() ? "" : ": ", message));
    verdict.eager_crashed = true;
    return verdict;
  }
  if (eager.status != RunStatus::returned) {
    return unjudged(Outcome::invalid,
                    cat("eager fails with ", eager.error.type, ": ", headline(eager.error)));
  }
  for (std::size_t c = 0; c < strict.size(); ++c) {
    if (const auto objection = why_eager_is_unusable(strict[c], eager.calls.at(c)))
      return unjudged(Outcome::inconclusive, *objection);
  }
  if (compiled.status == RunStatus::raised && is_refusal(compiled.error, workload.compile)) {
    return unjudged(Outcome::refused, "torch declines on purpose: " + headline(compiled.error));
  }
  // AOTAutograd traces that backward pass at once. Eager fails only when someone asks for it.
  if (compiled.status == RunStatus::raised && compiled.calls.size() < strict.size() &&
      strict[compiled.calls.size()].broken_backward) {
    return unjudged(Outcome::refused,
                    "eager's backward pass would fail too: " + headline(compiled.error));
  }
  if (quantized && compiled.status == RunStatus::raised &&
      is_unsupported(compiled.error, backend)) {
    return unjudged(Outcome::refused,
                    "the subclass does not support it: " + headline(compiled.error));
  }
  if (compiled.status == RunStatus::returned && !seen.backend_ran) {
    return unjudged(Outcome::inconclusive, "the backend did not run");
  }
  return std::nullopt;
}

std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, 5> names{"agree", "diverge", "inconclusive", "refused",
                                                  "invalid"};
  return names.at(static_cast<std::size_t>(outcome));
}

Failures run_oracles(const CallResults& results) {
  Failures failures;
  for (const auto oracle : {memory_oracle, shape_oracle, dtype_oracle, mutation_oracle,
                            value_oracle, grad_oracle, state_oracle, alias_oracle, layout_oracle}) {
    for (Failure& failure : oracle(results)) failures.push_back(std::move(failure));
  }
  return failures;
}

Failures keep_the_worst(Failures& failures) {
  std::stable_sort(failures.begin(), failures.end(), [](const Failure& a, const Failure& b) {
    return a.severity != b.severity ? a.severity > b.severity : a.kind < b.kind;
  });
  const auto alike = [](const Failure& a, const Failure& b) {
    return a.severity == b.severity && a.kind == b.kind;
  };
  Failures kept;
  Failures rest;
  for (Failure& failure : failures)
    (!kept.empty() && alike(kept.back(), failure) ? rest : kept).push_back(std::move(failure));
  failures = std::move(kept);
  return rest;
}

Verdict make_verdict(const Program& program, const Expectation& strict,
                     const Observation& observation, const Backend& backend) {
  if (has_real_sizes(program)) return make_real_size_verdict(program, strict, observation, backend);
  std::int64_t tensor_bytes = 0;
  for (const ExpectedCall& call : strict) tensor_bytes = std::max(tensor_bytes, call.tensor_bytes);
  if (std::optional<Verdict> verdict =
          reason_not_to_judge(strict, observation, any_input(program, &Input::quantized), backend,
                              {program.compile, tensor_bytes}))
    return *verdict;

  Failures failures;
  if (observation.compiled.status != RunStatus::returned)
    failures.push_back(error_oracle(observation.compiled, backend));
  std::optional<Expectation> lenient;
  for (std::size_t c = 0; c < observation.compiled.calls.size(); ++c) {
    const std::function<const ExpectedCall&()> lenient_call = [&]() -> const ExpectedCall& {
      if (!lenient) lenient = expect(program, Strictness::lenient);
      return lenient->at(c);
    };
    for (Failure& failure : run_oracles({tensor_names(program.calls.at(c), program.outputs.size()),
                                         strict.at(c), lenient_call, observation.eager.calls.at(c),
                                         observation.compiled.calls[c], backend})) {
      failure.call = c;
      failures.push_back(std::move(failure));
    }
  }

  const bool best_effort = std::any_of(strict.begin(), strict.end(),
                                       [](const ExpectedCall& call) { return call.best_effort; });
  for (Failure& failure : failures) {
    if (!compiles(backend)) failure.uncompiled = backend;
    if (best_effort) rank_as_best_effort(failure);
  }
  Failures others = keep_the_worst(failures);
  const Outcome outcome = failures.empty() ? Outcome::agree : Outcome::diverge;
  return {.outcome = outcome,
          .failures = std::move(failures),
          .outputs = output_coverage(strict),
          .float_arithmetic = float_arithmetic_coverage(strict),
          .others = std::move(others),
          .data_sets = std::ssize(observation.compiled.calls)};
}

}  // namespace viewfuzz
