// Swarm testing: each program gets its own few dtypes and ops. Rare combinations are then far more
// likely than when everything is always on offer.
#pragma once

#include "generators/builder.h"

namespace viewfuzz {

struct Mix {
  std::vector<double> dtypes;
  std::array<double, kFamilies> families{};
  std::array<std::vector<double>, kFamilies> ops;  // weights over the whole table, by family
};

Mix random_mix(Random& random, const GeneratorOptions& generator, bool backward);

// Appends up to `count` ops from the mix.
void append_random_ops(Builder& builder, Random& random, const Mix& mix, std::int64_t count);

}  // namespace viewfuzz
