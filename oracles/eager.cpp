// Eager must agree with the reference before either of them may accuse the compiler.
#include "oracles/oracles.h"

namespace viewfuzz {

std::optional<std::string> why_eager_is_unusable(const ExpectedCall& expected,
                                                 const ObservedCall& eager) {
  if (eager.outputs.size() != expected.outputs.size() ||
      eager.buffers.size() != expected.buffers.size() ||
      eager.gradients.size() != expected.gradients.size()) {
    return "eager returns another number of tensors than the reference";
  }
  for (std::size_t i = 0; i < expected.outputs.size(); ++i) {
    const ExpectedTensor& output = expected.outputs[i];
    const ObservedTensor& seen = eager.outputs[i];
    if (seen.dtype != name_of(output.dtype) || seen.layout.shape != output.shape) {
      return cat("eager's output ", i, " is not the reference's ",
                 describe(output.dtype, output.shape));
    }
    if (first_violation(output, seen.data))
      return cat("eager's output ", i, " leaves the envelope");
  }
  for (std::size_t i = 0; i < expected.buffers.size(); ++i) {
    const ExpectedTensor& buffer = expected.buffers[i];
    if (std::ssize(eager.buffers[i]) != numel(buffer.shape) * size_of(buffer.dtype) ||
        first_violation(buffer, eager.buffers[i])) {
      return cat("eager's buffer ", i, " leaves the envelope");
    }
  }
  for (std::size_t i = 0; i < expected.gradients.size(); ++i) {
    const ExpectedTensor& gradient = expected.gradients[i];
    if (eager.gradients[i].layout.shape != gradient.shape ||
        eager.gradients[i].dtype != name_of(gradient.dtype) ||
        first_violation(gradient, eager.gradients[i].data)) {
      return cat("eager's gradient ", i, " leaves the envelope");
    }
  }
  if (!eager.damaged.empty()) return "eager writes outside a buffer";
  return std::nullopt;
}

}  // namespace viewfuzz
