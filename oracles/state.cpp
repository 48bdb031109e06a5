// state: after the call, a Python variable has another value or type than in eager, or is another
// object. The forms of Python never round, so eager's is the only right one.
#include <algorithm>

#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostShown = 110;

std::string around(const std::string& text, std::size_t place) {
  const std::size_t start = text.size() <= kMostShown ? 0 : place - std::min(place, kMostShown / 2);
  return (start > 0 ? "..." : "") + one_line(text.substr(start), kMostShown);
}

}  // namespace

Failures state_oracle(const CallResults& results) {
  Failures failures;
  const auto& compiled = results.compiled.state;
  for (const auto& variable : results.eager.state) {
    const auto& [name, right] = variable;
    const auto found = std::ranges::find(compiled, name, [](const auto& one) { return one.first; });
    const std::string wrong = found == compiled.end() ? "nothing" : found->second;
    if (wrong == right) continue;
    const auto place =
        static_cast<std::size_t>(std::ranges::mismatch(right, wrong).in1 - right.begin());
    failures.push_back(
        {.kind = Kind::state,
         .detail = cat(name, " after the call: ",
                       contrast(results.backend, around(right, place), around(wrong, place))),
         .variable = variable});
  }
  return failures;
}

}  // namespace viewfuzz
