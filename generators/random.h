// Seeded randomness that gives the same numbers with every standard library.
#pragma once

#include <cstdint>
#include <numeric>
#include <random>
#include <span>

namespace viewfuzz {

// The standard fixes what its engines produce but not its distributions, so these are our own.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq sequence{seed, seed >> 32U, stream, stream >> 32U};
    engine_.seed(sequence);
  }

  std::uint64_t bits() { return engine_(); }

  // Both ends are included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }

  // In [0, 1).
  double fraction() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  bool chance(double probability) { return fraction() < probability; }

  // A reference into `items`, which must not be empty.
  decltype(auto) element_of(auto&& items) {
    return items.begin()[between(0, std::ssize(items) - 1)];
  }

  template <typename Item>
  Item one_of(std::initializer_list<Item> items) {
    return element_of(items);
  }

  // An index, chosen in proportion to its weight. Returns weights.size() if all are zero.
  std::size_t weighted(std::span<const double> weights) {
    double rest = fraction() * std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      rest -= weights[i];
      if (rest < 0) return i;
    }
    return weights.size();
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace viewfuzz
