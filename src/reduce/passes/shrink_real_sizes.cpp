// Leaves one size small, or makes its real size smaller.
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates shrink_real_sizes(const Program& program) {
  Candidates candidates;
  for (const auto& [small, real] : program.compile.real_sizes) {
    candidates.emplace_back(program).compile.real_sizes.erase(small);
    // A size that was odd stays so, since the fault may be in a loop's tail.
    for (const std::int64_t divisor : {64, 8, 2}) {
      const std::int64_t smaller = real / divisor / 2 * 2 + real % 2;
      if (smaller > small) candidates.emplace_back(program).compile.real_sizes[small] = smaller;
    }
  }
  return candidates;
}

}  // namespace viewfuzz
