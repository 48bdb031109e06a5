#include "campaign/portfolio.h"

#include <algorithm>

namespace viewfuzz {
namespace {

constexpr double kRemembered = 0.997;  // of all records, with each program
constexpr double kMostGain = 3;

// Each source starts as if it had been average for so long.
constexpr double kDoubtInWorth = 2;
constexpr double kDoubtInPrograms = 5;

}  // namespace

std::size_t Portfolio::choose(Random& random, const std::vector<double>& shares) const {
  Record all;
  for (const auto& [programs, worth, seconds] : records_)
    all = {all.programs + programs, all.worth + worth, all.seconds + seconds};
  if (all.seconds == 0) return random.weighted(shares);
  std::vector<double> weights;
  for (std::size_t i = 0; i < records_.size(); ++i) {
    const auto& [programs, worth, seconds] = records_[i];
    const double expected = all.worth * seconds / all.seconds;
    const double gain = (worth + kDoubtInWorth) / (expected + kDoubtInWorth);
    const double cost =
        (seconds + kDoubtInPrograms * all.seconds / all.programs) / (programs + kDoubtInPrograms);
    weights.push_back(shares.at(i) * std::clamp(gain * gain, 1 / kMostGain, kMostGain) / cost);
  }
  return random.weighted(weights);
}

void Portfolio::learn(std::size_t source, double worth, double seconds) {
  for (Record& record : records_)
    record = {kRemembered * record.programs, kRemembered * record.worth,
              kRemembered * record.seconds};
  Record& record = records_.at(source);
  record = {record.programs + 1, record.worth + worth, record.seconds + seconds};
}

}  // namespace viewfuzz
