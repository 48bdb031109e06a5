// Shares out a lane's time among a few sources of programs, in favour of those that have lately
// paid most for each second.
#pragma once

#include <vector>

#include "generators/random.h"

namespace viewfuzz {

class Portfolio {
 public:
  explicit Portfolio(std::size_t sources) : records_(sources) {}

  // `shares` are those of the time, were all sources to pay alike. A source gets from a third of
  // its share to three times as much, and none if that is 0.
  std::size_t choose(Random& random, const std::vector<double>& shares) const;

  void learn(std::size_t source, double worth, double seconds);

 private:
  struct Record {
    double programs = 0;
    double worth = 0;
    double seconds = 0;
  };

  std::vector<Record> records_;
};

}  // namespace viewfuzz
