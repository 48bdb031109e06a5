// value: an element of an output leaves its envelope.
#include "oracles/oracles.h"

namespace viewfuzz {

Failures value_oracle(const Evidence& evidence) {
  Failures failures;
  for (const std::size_t i : comparable_outputs(evidence)) {
    if (auto failure = compare_elements(evidence, {Subject::Role::output, i}))
      failures.push_back(std::move(*failure));
  }
  return failures;
}

}  // namespace viewfuzz
