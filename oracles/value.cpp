// value: an element of an output leaves its envelope.
#include "oracles/oracles.h"

namespace viewfuzz {

Failures value_oracle(const CallResults& results) {
  Failures failures;
  for (const std::size_t i : comparable_outputs(results)) {
    if (auto failure = compare_elements(results, {TensorRef::Role::output, i}))
      failures.push_back(std::move(*failure));
  }
  return failures;
}

}  // namespace viewfuzz
