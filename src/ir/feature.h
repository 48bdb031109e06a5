// What the compiler was seen to do with a program. The worker's feedback.py makes these numbers.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace viewfuzz {

// Its kind, above 32 bits of hash: a line of one of the parts, a branch of one, or a decision.
using Feature = std::int64_t;
using Features = std::vector<Feature>;

inline constexpr std::array<std::string_view, 4> kCompilerParts{"dynamo", "aot_autograd",
                                                                "decomposition", "inductor"};
inline constexpr std::size_t kFirstBranchKind = kCompilerParts.size();
inline constexpr std::size_t kDecisionKind = 2 * kCompilerParts.size();
inline constexpr int kFeatureHashBits = 32;

inline std::size_t kind_of(Feature feature) {
  return static_cast<std::size_t>(feature) >> static_cast<unsigned>(kFeatureHashBits);
}

// How many distinct features there are of each kind.
using FeatureCounts = std::array<std::int64_t, kDecisionKind + 1>;

}  // namespace viewfuzz
