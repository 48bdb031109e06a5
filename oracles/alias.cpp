// alias: two tensors share a byte on one side and none on the other.
#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

bool share(const SeenCall& call, Subject a, Subject b) {
  const auto tensor = [&](Subject subject) -> auto& {
    return (subject.role == Subject::Role::input ? call.inputs : call.outputs).at(subject.index);
  };
  return share_bytes(tensor(a).layout, tensor(a).address, tensor(b).layout, tensor(b).address);
}

}  // namespace

Failures alias_oracle(const Evidence& evidence) {
  std::vector<Subject> earlier;
  for (std::size_t i = 0; i < evidence.call.inputs.size(); ++i)
    earlier.push_back({Subject::Role::input, i});
  Failures failures;
  for (const std::size_t i : comparable_outputs(evidence)) {
    const Subject output{Subject::Role::output, i};
    for (const Subject other : earlier) {
      const bool shared = share(evidence.compiled, output, other);
      if (shared == share(evidence.eager, output, other)) continue;
      failures.push_back(
          {.kind = Kind::alias,
           .severity = shared ? Severity::high : Severity::medium,
           .subject = output,
           .detail = cat("a write to ", subject_name(evidence, output), " changes ",
                         subject_name(evidence, other),
                         shared ? ": eager no, compiled yes" : ": eager yes, compiled no"),
           .other = other});
    }
    earlier.push_back(output);
  }
  return failures;
}

}  // namespace viewfuzz
