#include "generators/swarm.h"

#include <numeric>

#include "generators/arguments.h"
#include "generators/no_ops.h"

namespace viewfuzz {
namespace {

constexpr int kAttemptsPerOp = 12;

Op propose(Draw& draw, Random& random, const SwarmWeights& swarm, std::size_t family,
           const std::vector<Op>& earlier) {
  if (family == static_cast<std::size_t>(Family::copy)) {
    if (random.chance(0.4)) return propose_no_op(draw);
    // A repeated op invites common subexpression elimination.
    if (!earlier.empty() && random.chance(0.35)) return random.element_of(earlier);
  }
  const std::size_t index = random.weighted(swarm.ops[family]);
  if (index == op_table().size()) throw NoFit{};
  return propose_varied(draw, random, op_table()[index]);
}

}  // namespace

SwarmWeights random_swarm_weights(Random& random, const GeneratorOptions& generator, bool backward,
                                  bool with_models) {
  SwarmWeights swarm;
  const bool with_complex = random.chance(generator.profile.shares.complex);
  const bool with_storage_only = random.chance(generator.profile.shares.storage_only);
  for (const DTypeInfo& entry : all_dtypes()) {
    double weight = random.chance(0.35) ? 1 : 0.03;
    if (is_bool(entry.dtype)) weight /= 2;
    if (entry.dtype == DType::float32) weight += with_complex ? 1 : 0.3;
    // In 16 bits, the gradients of most models' ops have wide envelopes.
    if (backward && with_models && is_half(entry.dtype)) weight /= 4;
    if (is_complex(entry.dtype)) weight = with_complex ? weight + 0.7 : 0;
    if (is_storage_only(entry.dtype) && !with_storage_only) weight = 0;
    if ((backward || with_models) && is_integral(entry.dtype)) weight /= 10;
    swarm.dtypes.push_back(generator.allows(entry.dtype) ? weight : 0);
  }
  for (std::size_t family = 0; family < kFamilies; ++family) {
    swarm.families[family] =
        generator.profile.families[family] * random.one_of({0.2, 1.0, 1.0, 2.0});
    if (is_for_models(static_cast<Family>(family)) && !with_models) swarm.families[family] = 0;
    swarm.ops[family].resize(op_table().size());
  }
  if (!with_complex) swarm.families[static_cast<std::size_t>(Family::complex)] = 0;
  if (backward) swarm.families[static_cast<std::size_t>(Family::bitcast)] /= 5;
  for (std::size_t i = 0; i < op_table().size(); ++i) {
    const OpInfo& entry = op_table()[i];
    const double weight = entry.weight * (random.chance(0.5) ? 1 : 0.05);
    swarm.ops[static_cast<std::size_t>(entry.family)][i] = generator.allows(entry) ? weight : 0;
  }
  if (const OpInfo* featured = generator.featured_op) {
    // It becomes half of its family, and that family a quarter of all ops.
    const auto family = static_cast<std::size_t>(featured->family);
    std::vector<double>& weights = swarm.ops[family];
    weights[featured - op_table().data()] += std::accumulate(weights.begin(), weights.end(), 0.0);
    swarm.families[family] =
        std::max(swarm.families[family],
                 std::accumulate(swarm.families.begin(), swarm.families.end(), 0.0) / 3);
  }
  return swarm;
}

void append_random_ops(Builder& builder, Random& random, const SwarmWeights& swarm,
                       std::int64_t count) {
  for (; count > 0; --count) {
    // A family gets several attempts in a row, so that one whose ops are often rejected does not
    // become rare.
    std::size_t family = 0;
    for (int attempt = 0; attempt < kAttemptsPerOp; ++attempt) {
      if (attempt % 4 == 0) family = random.weighted(swarm.families);
      if (builder.try_append(
              [&](Draw& draw) { return propose(draw, random, swarm, family, builder.ops()); }))
        break;
    }
  }
}

}  // namespace viewfuzz
