// Shares out fresh programs among the profiles, in favour of those that lately found something.
#pragma once

#include <vector>

#include "generators/profile.h"
#include "generators/random.h"

namespace viewfuzz {

class Portfolio {
 public:
  // An index into profiles().
  std::size_t choose(Random& random) const;

  // What a program of that profile was worth, in lines and branches that none had reached before.
  void learn(std::size_t profile, std::int64_t novelties);

 private:
  // Every profile is thought promising until it has been tried.
  std::vector<double> yields_ = std::vector<double>(profiles().size(), kHope);
  static constexpr double kHope = 10;
};

}  // namespace viewfuzz
