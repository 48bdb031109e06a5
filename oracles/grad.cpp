// grad: an element of an input's gradient leaves its envelope.
#include "oracles/oracles.h"

namespace viewfuzz {

// autograd itself holds a gradient to its input's dtype and shape. Outputs of other shapes get
// other tangents, so their gradients say nothing new.
Failures grad_oracle(const CallResults& results) {
  Failures failures;
  if (comparable_outputs(results).size() != results.eager.outputs.size()) return failures;
  for (std::size_t i = 0; i < results.compiled.gradients.size(); ++i) {
    if (auto failure = compare_elements(results, {TensorRef::Role::gradient, i}))
      failures.push_back(std::move(*failure));
  }
  return failures;
}

}  // namespace viewfuzz
