// mutation: a byte of an input's buffer leaves its envelope, inside the input's view or outside it.
#include "oracles/oracles.h"

namespace viewfuzz {

Failures mutation_oracle(const CallResults& results) {
  Failures failures;
  for (std::size_t i = 0; i < results.eager.buffers.size(); ++i) {
    if (auto failure = compare_elements(results, {TensorRef::Role::buffer, i}))
      failures.push_back(std::move(*failure));
  }
  return failures;
}

}  // namespace viewfuzz
