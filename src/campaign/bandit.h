// Shares out programs among choices, such as profiles or ops, in favour of those that lately found
// something.
#pragma once

#include <optional>
#include <vector>

#include "generators/random.h"

namespace viewfuzz {

class Bandit {
 public:
  // `is_open` says of each choice whether it may be made.
  explicit Bandit(const std::vector<bool>& is_open);

  // Empty if no choice is open.
  std::optional<std::size_t> choose(Random& random) const;

  double weight_of(std::size_t choice) const { return yields_.at(choice); }

  // Makes an open choice far likelier, until it has come to nothing many times.
  void favour(std::size_t choice);

  // What a program with that choice was worth, in features that none had had before, and how many
  // times as long as the usual one it took.
  void learn(std::size_t choice, std::int64_t novelties, double cost = 1);

 private:
  std::vector<double> yields_;
  std::vector<double> trials_;
  std::vector<double> costs_;
};

}  // namespace viewfuzz
