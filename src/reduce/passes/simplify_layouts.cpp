// Gives an input a dense buffer of its own.
#include <algorithm>

#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates simplify_layouts(const Program& program) {
  Candidates candidates;
  const Call& first = program.calls.front();
  for (std::size_t i = 0; i < first.inputs.size(); ++i) {
    const auto is_plain = [i](const Call& call) { return owns_buffer(call, i); };

    if (std::all_of(program.calls.begin(), program.calls.end(), is_plain)) continue;
    Program candidate = program;
    for (Call& call : candidate.calls) make_dense(call, i);
    candidates.push_back(pruned(std::move(candidate)));
  }
  return candidates;
}

}  // namespace viewfuzz
