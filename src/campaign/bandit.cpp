#include "campaign/bandit.h"

#include <algorithm>
#include <cmath>

namespace viewfuzz {
namespace {

constexpr double kHope = 20;  // every choice is thought promising until it has been tried
constexpr double kFavour = 50;
constexpr double kForgetting = 0.15;
constexpr double kLeastYield = 0.05;  // so that no choice is given up

}  // namespace

Bandit::Bandit(const std::vector<bool>& is_open)
    : trials_(is_open.size()), costs_(is_open.size(), 1) {
  for (const bool open : is_open) yields_.push_back(open ? kHope : 0);
}

std::optional<std::size_t> Bandit::choose(Random& random) const {
  std::vector<double> weights = yields_;
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] /= costs_[i];
  const std::size_t choice = random.weighted(weights);
  return choice < yields_.size() ? std::optional(choice) : std::nullopt;
}

void Bandit::favour(std::size_t choice) {
  yields_.at(choice) *= kFavour;
  trials_[choice] = 1 / kForgetting;
}

void Bandit::learn(std::size_t choice, std::int64_t novelties, double cost) {
  if (yields_.at(choice) == 0) return;
  // By the root, since one program that opens a whole module says little of the next.
  const double worth = std::sqrt(static_cast<double>(novelties));
  double& yield = yields_.at(choice);
  yield += std::max(kForgetting, 1 / ++trials_[choice]) * (worth - yield);
  yield = std::max(yield, kLeastYield);
  costs_[choice] += kForgetting * (cost - costs_[choice]);
}

}  // namespace viewfuzz
