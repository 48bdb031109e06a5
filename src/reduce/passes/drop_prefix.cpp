// Turns the start of a program into inputs that hold what it computed.
#include "reduce/excerpt.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates drop_prefix(const Program& program) {
  const std::size_t ops = program.ops.size();
  Candidates candidates;
  // A prefix of one op is left to drop_ops.
  for (std::size_t rest = 1; rest + 1 < ops; rest *= 2)
    candidates.push_back(excerpt(program, ops - rest, ops));
  return candidates;
}

}  // namespace viewfuzz
