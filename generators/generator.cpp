#include "generators/generator.h"

#include "generators/builder.h"
#include "generators/no_ops.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kCalls = 2;
constexpr int kAttemptsPerOp = 12;

// Swarm testing: each program gets its own few dtypes and ops. Rare combinations are then far more
// likely than when everything is always on offer.
struct Mix {
  std::vector<double> dtypes;
  std::array<double, kFamilies> families{};
  std::array<std::vector<double>, kFamilies> ops;  // weights over the whole table, by family
};

Mix random_mix(Random& random, const Profile& profile) {
  Mix mix;
  const bool with_complex = random.chance(profile.complex_share);
  for (const DTypeInfo& entry : all_dtypes()) {
    double weight = random.chance(0.35) ? 1 : 0.03;
    if (is_bool(entry.dtype)) weight /= 2;
    if (entry.dtype == DType::float32) weight += with_complex ? 1 : 0.3;
    if (is_complex(entry.dtype)) weight = with_complex ? weight + 0.7 : 0;
    mix.dtypes.push_back(weight);
  }
  for (std::size_t family = 0; family < kFamilies; ++family) {
    mix.families[family] = profile.families[family] * random.one_of({0.2, 1.0, 1.0, 2.0});
    mix.ops[family].resize(op_table().size());
  }
  if (!with_complex) mix.families[static_cast<std::size_t>(Family::complex)] = 0;
  for (std::size_t i = 0; i < op_table().size(); ++i) {
    const OpInfo& entry = op_table()[i];
    mix.ops[static_cast<std::size_t>(entry.family)][i] =
        entry.weight * (random.chance(0.5) ? 1 : 0.05);
  }
  return mix;
}

Op propose(Draw& draw, Random& random, const Mix& mix, std::size_t family,
           const std::vector<Op>& earlier) {
  if (family == static_cast<std::size_t>(Family::copy)) {
    if (random.chance(0.4)) return propose_no_op(draw);
    // The same expression twice invites the compiler to merge the two.
    if (!earlier.empty() && random.chance(0.35))
      return earlier[random.between(0, std::ssize(earlier) - 1)];
  }
  const OpInfo& entry = op_table().at(random.weighted(mix.ops[family]));
  return {entry.schema, entry.propose(draw)};
}

}  // namespace

Program generate_program(std::uint64_t seed, std::uint64_t index, const Profile& profile) {
  Random random(seed, index);
  while (true) {
    const Mix mix = random_mix(random, profile);
    Builder builder(random, mix.dtypes, kCalls);
    for (std::int64_t wanted = random.between(4, 14); wanted > 0; --wanted) {
      // Staying with a family keeps those that are often rejected from becoming rare.
      std::size_t family = 0;
      for (int attempt = 0; attempt < kAttemptsPerOp; ++attempt) {
        if (attempt % 4 == 0) family = random.weighted(mix.families);
        if (builder.try_append(
                [&](Draw& draw) { return propose(draw, random, mix, family, builder.ops()); }))
          break;
      }
    }
    Program program = builder.finish();
    if (program.ops.size() >= 2 && !program.outputs.empty()) return program;
  }
}

}  // namespace viewfuzz
