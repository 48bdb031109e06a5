// memory: the guard bytes around an input's buffer change.
#include "oracles/oracles.h"

namespace viewfuzz {

Failures memory_oracle(const CallResults& results) {
  Failures failures;
  for (const std::size_t i : results.compiled.damaged) {
    const TensorRef buffer{TensorRef::Role::buffer, i};
    failures.push_back(
        {.kind = Kind::memory,
         .subject = buffer,
         .detail = cat("bytes outside the storage of ", subject_name(results.names, buffer), ": ",
                       contrast(results.backend, "leaves them", "overwrites them"))});
  }
  return failures;
}

}  // namespace viewfuzz
