// Returns one value fewer.
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates drop_outputs(const Program& program) {
  Candidates candidates;
  for (std::int64_t i = std::ssize(program.outputs); i-- > 0;) {
    Program candidate = program;
    candidate.outputs.erase(candidate.outputs.begin() + i);
    candidates.push_back(pruned(std::move(candidate)));
  }
  return candidates;
}

}  // namespace viewfuzz
