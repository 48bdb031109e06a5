// Swarm testing: each program favours its own random subset of dtypes and ops. Rare combinations
// are then far more likely than if all were always equally available.
#pragma once

#include "generators/builder.h"

namespace viewfuzz {

struct SwarmWeights {
  std::vector<double> dtypes;
  std::array<double, kFamilies> families{};
  std::array<std::vector<double>, kFamilies> ops;  // weights over the whole table, by family
};

SwarmWeights random_swarm_weights(Random& random, const GeneratorOptions& generator, bool backward,
                                  bool with_models);

// Appends up to `count` ops, drawn by these weights.
void append_random_ops(Builder& builder, Random& random, const SwarmWeights& swarm,
                       std::int64_t count);

}  // namespace viewfuzz
