// Removes Python: all but one phrase, one phrase, all but the first of a block's ops, a mode, or
// the passing of a constant as an argument.
#include "ir/phrases.h"
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates drop_python(const Program& program) {
  Candidates candidates;
  const std::vector<Phrase>& phrases = program.python;
  for (std::size_t i = 0; phrases.size() > 2 && i < phrases.size(); ++i)
    candidates.emplace_back(program).python = {phrases[i]};
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    std::vector<Phrase>& fewer = candidates.emplace_back(program).python;
    fewer.erase(fewer.begin() + i);
    if (phrases[i].ops > 1) candidates.emplace_back(program).python[i].ops = 1;
  }
  for (std::size_t c = 0; c < program.calls.size(); ++c) {
    if (!program.calls[c].mode.empty()) candidates.emplace_back(program).calls[c].mode.clear();
    if (program.calls[c].passes_others)
      candidates.emplace_back(program).calls[c].passes_others = false;
  }
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    if (program.ops[i].passed) candidates.emplace_back(program).ops[i].passed.reset();
  }
  return candidates;
}

}  // namespace viewfuzz
