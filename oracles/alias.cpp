// alias: two tensors share a byte on one side and none on the other.
#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

bool share(const ObservedCall& call, TensorRef a, TensorRef b) {
  const auto tensor = [&](TensorRef subject) -> auto& {
    return (subject.role == TensorRef::Role::input ? call.inputs : call.outputs).at(subject.index);
  };
  const auto memory = [&](TensorRef subject) {
    return tensor(subject).inner.value_or(tensor(subject).layout);
  };
  return share_bytes(memory(a), tensor(a).address, memory(b), tensor(b).address);
}

bool may_be_a_copy(const ExpectedCall& call, std::size_t output) {
  return output < call.outputs.size() && call.outputs[output].may_be_a_copy;
}

}  // namespace

Failures alias_oracle(const CallResults& results) {
  std::vector<TensorRef> earlier;
  for (std::size_t i = 0; i < results.eager.inputs.size(); ++i)
    earlier.push_back({TensorRef::Role::input, i});
  Failures failures;
  for (const std::size_t i : comparable_outputs(results)) {
    const TensorRef output{TensorRef::Role::output, i};
    for (const TensorRef other : earlier) {
      const bool shared = share(results.compiled, output, other);
      if (shared == share(results.eager, output, other)) continue;
      // An exported program is functional, and may return copies where eager returns views.
      if (!shared && results.backend == Backend::aoti) continue;
      if (!shared && other.role == TensorRef::Role::output &&
          (may_be_a_copy(results.strict, i) || may_be_a_copy(results.strict, other.index)))
        continue;
      failures.push_back(
          {.kind = Kind::alias,
           .severity = shared ? Severity::high : Severity::medium,
           .subject = output,
           .detail = cat("a write to ", subject_name(results.names, output), " changes ",
                         subject_name(results.names, other), ": ",
                         contrast(results.backend, shared ? "no" : "yes", shared ? "yes" : "no")),
           .other = other,
           .shared = shared});
    }
    earlier.push_back(output);
  }
  return failures;
}

}  // namespace viewfuzz
