#include "oracles/real_sizes.h"

#include <algorithm>
#include <cmath>

#include "ops/real_sizes.h"
#include "reference/expect.h"

namespace viewfuzz {
namespace {

// The two sides with the excerpts as their data, and eager's as what is expected.
struct Excerpted {
  ObservedCall eager;
  ObservedCall compiled;
  MeasuredCall measured;

  Excerpted(const Call& call, const Observation& seen)
      : eager(seen.eager.calls.at(0)), compiled(seen.compiled.calls.at(0)) {
    measured.outputs.resize(eager.outputs.size());
    measured.gradients.resize(eager.gradients.size());
    measured.buffers.resize(eager.buffers.size());
    for (const Excerpt& excerpt : seen.excerpts) add(call, excerpt);
  }

 private:
  void add(const Call& call, const Excerpt& excerpt) {
    std::size_t index = excerpt.tensor;
    const auto measure = [&](DType dtype, const Shape& shape) {
      return MeasuredTensor{dtype, shape, excerpt.eager, excerpt.distance, false, excerpt.places};
    };
    for (const auto& [tensors, measurements] :
         {std::pair{&ObservedCall::outputs, &measured.outputs},
          std::pair{&ObservedCall::gradients, &measured.gradients}}) {
      if (index < measurements->size()) {
        ObservedTensor& tensor = (eager.*tensors)[index];
        tensor.data = excerpt.eager;
        (compiled.*tensors).at(index).data = excerpt.compiled;
        (*measurements)[index] = measure(tensor.layout.dtype, tensor.layout.shape);
        return;
      }
      index -= measurements->size();
    }
    eager.buffers.at(index) = excerpt.eager;
    compiled.buffers.at(index) = excerpt.compiled;
    measured.buffers[index] = measure(call.buffers.at(index).dtype, {excerpt.elements});
  }
};

// An element that differs at all has only a measured bound, and does not count as checked.
Coverage coverage_of(const ExpectedCall& small, const Observation& seen,
                     bool (*counts)(const ExpectedTensor&)) {
  const ObservedCall& eager = seen.eager.calls.at(0);
  Coverage coverage;
  std::size_t number = 0;
  for (const auto& [expected, observed] :
       {std::pair{&small.outputs, &eager.outputs}, std::pair{&small.gradients, &eager.gradients}}) {
    for (std::size_t i = 0; i < observed->size(); ++i, ++number) {
      if (i >= expected->size() || !counts((*expected)[i])) continue;
      const std::int64_t elements = numel((*observed)[i].layout.shape);
      const auto excerpt = std::ranges::find(seen.excerpts, number, &Excerpt::tensor);
      coverage.total += elements;
      coverage.bounded += elements;
      coverage.checked += elements - (excerpt == seen.excerpts.end() ? 0 : excerpt->unequal);
    }
  }
  return coverage;
}

}  // namespace

Verdict make_real_size_verdict(const Program& program, const Expectation& small,
                               const Observation& observation, const Backend& backend) {
  if (std::optional<Verdict> verdict =
          reason_not_to_judge({}, observation, false, backend, {program.compile}))
    return *verdict;
  if (observation.compiled.status != RunStatus::returned)
    return {Outcome::diverge, {error_oracle(observation.compiled, backend)}};

  const Call& call = program.calls.front();
  TensorNames names = tensor_names(call, program.outputs.size());
  for (std::optional<Shape>& shape : names.buffer_shapes) {
    if (shape) shape = at_real_sizes(*shape, program.compile.real_sizes);
  }
  const Excerpted sides(call, observation);
  const ExpectedCall expected = expect(sides.measured, Strictness::lenient).front();
  const std::function<const ExpectedCall&()> lenient = [&]() -> auto& { return expected; };
  Failures failures;
  for (const auto oracle : {memory_oracle, shape_oracle, dtype_oracle, mutation_oracle,
                            value_oracle, grad_oracle, layout_oracle}) {
    for (Failure& failure :
         oracle({names, expected, lenient, sides.eager, sides.compiled, backend})) {
      // Others may be wrong too, so a baseline that fails in this tensor has all of it.
      failure.wrong.clear();
      failures.push_back(std::move(failure));
    }
  }
  const auto is_unbounded = [](const Excerpt& excerpt) { return !std::isfinite(excerpt.distance); };
  if (failures.empty() && std::ranges::any_of(observation.excerpts, is_unbounded)) {
    return {Outcome::inconclusive,
            {},
            "eager and compiled differ at real sizes, and rounding or an overflow may be why"};
  }
  Failures others = keep_the_worst(failures);
  const Outcome outcome = failures.empty() ? Outcome::agree : Outcome::diverge;
  return {.outcome = outcome,
          .failures = std::move(failures),
          .outputs =
              coverage_of(small.front(), observation, [](const ExpectedTensor&) { return true; }),
          .float_arithmetic = coverage_of(small.front(), observation, is_from_float_arithmetic),
          .others = std::move(others)};
}

}  // namespace viewfuzz
