// Keeps a half or a quarter of a long program. The windows overlap, so that any short run of ops
// lies wholly inside one.
#include "reduce/excerpt.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates keep_a_window(const Program& program) {
  constexpr std::size_t short_enough = 16;
  const std::size_t ops = program.ops.size();
  Candidates candidates;
  for (std::size_t parts = 2; ops > short_enough && parts <= 4; parts *= 2) {
    for (std::size_t start = 0; start + 2 <= 2 * parts; ++start)
      candidates.push_back(
          excerpt(program, ops * start / (2 * parts), ops * (start + 2) / (2 * parts)));
  }
  return candidates;
}

}  // namespace viewfuzz
