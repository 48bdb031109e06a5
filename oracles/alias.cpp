// alias: two tensors share a byte on one side and none on the other.
#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

bool share(const SeenCall& call, Subject a, Subject b) {
  const auto tensor = [&](Subject subject) -> auto& {
    return (subject.role == Subject::Role::input ? call.inputs : call.outputs).at(subject.index);
  };
  const auto memory = [&](Subject subject) {
    return tensor(subject).inner.value_or(tensor(subject).layout);
  };
  return share_bytes(memory(a), tensor(a).address, memory(b), tensor(b).address);
}

bool may_be_a_copy(const ExpectedCall& call, std::size_t output) {
  return output < call.outputs.size() && call.outputs[output].may_be_a_copy;
}

}  // namespace

Failures alias_oracle(const Evidence& evidence) {
  std::vector<Subject> earlier;
  for (std::size_t i = 0; i < evidence.eager.inputs.size(); ++i)
    earlier.push_back({Subject::Role::input, i});
  Failures failures;
  for (const std::size_t i : comparable_outputs(evidence)) {
    const Subject output{Subject::Role::output, i};
    for (const Subject other : earlier) {
      const bool shared = share(evidence.compiled, output, other);
      if (shared == share(evidence.eager, output, other)) continue;
      // An exported program is functional, and may return copies where eager returns views.
      if (!shared && evidence.backend == "aoti") continue;
      if (!shared && other.role == Subject::Role::output &&
          (may_be_a_copy(evidence.strict, i) || may_be_a_copy(evidence.strict, other.index)))
        continue;
      failures.push_back(
          {.kind = Kind::alias,
           .severity = shared ? Severity::high : Severity::medium,
           .subject = output,
           .detail = cat("a write to ", subject_name(evidence.naming, output), " changes ",
                         subject_name(evidence.naming, other), ": ",
                         contrast(evidence.backend, shared ? "no" : "yes", shared ? "yes" : "no")),
           .other = other,
           .shared = shared});
    }
    earlier.push_back(output);
  }
  return failures;
}

}  // namespace viewfuzz
