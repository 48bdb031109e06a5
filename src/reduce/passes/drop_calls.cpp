// Makes half of many calls, or one call fewer.
#include "reduce/reducer.h"

namespace viewfuzz {

Candidates drop_calls(const Program& program) {
  constexpr std::int64_t kMany = 6;
  Candidates candidates;
  if (const std::int64_t count = std::ssize(program.calls); count >= kMany) {
    const auto middle = program.calls.begin() + count / 2;
    candidates.emplace_back(program).calls.assign(program.calls.begin(), middle);
    candidates.emplace_back(program).calls.assign(middle, program.calls.end());
  }
  for (std::int64_t i = 0; program.calls.size() > 1 && i < std::ssize(program.calls); ++i) {
    std::vector<Call>& calls = candidates.emplace_back(program).calls;
    calls.erase(calls.end() - 1 - i);
  }
  return candidates;
}

}  // namespace viewfuzz
