// memory: the guard bytes around an input's buffer change.
#include "oracles/oracles.h"

namespace viewfuzz {

Failures memory_oracle(const Evidence& evidence) {
  Failures failures;
  for (const std::size_t i : evidence.compiled.damaged) {
    const Subject buffer{Subject::Role::buffer, i};
    failures.push_back(
        {.kind = Kind::memory,
         .subject = buffer,
         .detail = cat("bytes outside the storage of ", subject_name(evidence.naming, buffer), ": ",
                       contrast(evidence.backend, "leaves them", "overwrites them"))});
  }
  return failures;
}

}  // namespace viewfuzz
