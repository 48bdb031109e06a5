#include "campaign/portfolio.h"

#include <algorithm>
#include <cmath>

namespace viewfuzz {
namespace {

constexpr double kForgetting = 0.15;
constexpr double kLeastYield = 0.05;  // so that no profile is given up

}  // namespace

std::size_t Portfolio::choose(Random& random) const { return random.weighted(yields_); }

void Portfolio::learn(std::size_t profile, std::int64_t novelties) {
  // By the root, since one program that opens a whole module says little of the next.
  double& yield = yields_.at(profile);
  yield = std::max(kLeastYield,
                   yield + kForgetting * (std::sqrt(static_cast<double>(novelties)) - yield));
}

}  // namespace viewfuzz
