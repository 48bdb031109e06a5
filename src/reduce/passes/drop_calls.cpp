// Makes one call fewer.
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates drop_calls(const Program& program) {
  Candidates candidates;
  for (std::int64_t i = 0; program.calls.size() > 1 && i < std::ssize(program.calls); ++i) {
    std::vector<Call>& calls = candidates.emplace_back(program).calls;
    calls.erase(calls.end() - 1 - i);
  }
  return candidates;
}

}  // namespace viewfuzz
