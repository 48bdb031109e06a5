// Fills a buffer with 1, 2, 3 and so on.
#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates simplify_data(const Program& program) {
  constexpr std::int64_t spacing = 10;     // so that buffers differ
  if (has_real_sizes(program)) return {};  // its own data is never run
  Candidates candidates;
  std::int64_t first = 1;
  for (std::size_t c = 0; c < program.calls.size(); ++c) {
    for (std::size_t b = 0; b < program.calls[c].buffers.size(); ++b, first += spacing) {
      Buffer& buffer = candidates.emplace_back(program).calls[c].buffers[b];
      buffer = counting_buffer(buffer.dtype, numel(buffer), first);
    }
  }
  return candidates;
}

}  // namespace viewfuzz
