// Ends the program at one op, and keeps only what leads there. This finds the first op that goes
// wrong, with small programs that are quick to compile.

#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates keep_one_result(const Program& program) {
  // Dropping ops one at a time is cheaper for a program this short.
  constexpr std::size_t short_enough = 4;
  Candidates candidates;
  if (program.ops.size() <= short_enough) return candidates;
  for (std::size_t last = 0; last < program.ops.size(); ++last) {
    Program slice = slice_up_to(program, last);
    if (slice.ops.size() < program.ops.size()) candidates.push_back(std::move(slice));
  }
  return candidates;
}

}  // namespace viewfuzz
