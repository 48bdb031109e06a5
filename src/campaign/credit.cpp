#include "campaign/credit.h"

#include <algorithm>
#include <cmath>

namespace viewfuzz {
namespace {

// Each part starts with so many programs that it did not get there.
constexpr double kDoubt = 1.5;
constexpr double kFirstChance = 0.1;

// A program has a dozen parts with a small chance, and together they would outweigh the cause.
constexpr double kSharpness = 3;

constexpr double kWeightOfDiffering = 4;

// A part has half of its weight left after programs with it have taken so long.
constexpr double kSecondsToHalve = 3;

// A part that the change names is tried about so often, and any other once.
constexpr double kTriesOfANamedPart = 8;
constexpr double kSurenessOfTheUntried = 0.3;
constexpr double kWeightOfNaming = 100;

// Parts to explore have this weight beside the causes', and at least as much as a doubtful cause.
constexpr double kExploringShare = 0.5;
constexpr double kLeastExploring = 0.03;

// Beyond this many, successes tell nothing new, and each estimate goes through all of them.
constexpr std::size_t kMostSuccesses = 1500;

}  // namespace

void Credit::Causes::add(const std::set<Part>& parts, bool is_success) {
  if (successes_.size() == kMostSuccesses) return;
  ++programs_;
  for (const Part part : parts) ++trials_[part];
  if (is_success) {
    for (const Part part : parts) chances_.try_emplace(part, kFirstChance);
    successes_.emplace_back(parts.begin(), parts.end());
  }
  // That is after each program at first, and ever less often.
  if (static_cast<std::size_t>(programs_) % (1 + successes_.size() / 30) == 0) estimate();
}

// One step of expectation maximization for a noisy OR.
void Credit::Causes::estimate() {
  std::map<Part, double> credits;
  double unexplained = 0;
  for (const std::vector<Part>& parts : successes_) {
    double failing = 1 - background_;
    for (const Part part : parts) failing *= 1 - chances_.at(part);
    for (const Part part : parts) credits[part] += chances_.at(part) / (1 - failing);
    unexplained += background_ / (1 - failing);
  }
  // A chance that has fallen to nothing could never rise again.
  constexpr double least = 0.002;
  for (auto& [part, chance] : chances_)
    chance = std::max(least, credits.at(part) / (trials_.at(part) + kDoubt));
  background_ = std::max(least, unexplained / (programs_ + kDoubt));
}

Credit::Credit(std::vector<double> naming) : naming_(std::move(naming)), uses_(naming_.size()) {}

void Credit::learn(const std::set<Part>& parts, double seconds, bool reaches,
                   std::optional<bool> differs) {
  for (const Part part : parts) {
    ++uses_.at(part).programs;
    uses_[part].seconds += seconds;
  }
  reaching_.add(parts, reaches);
  if (differs) differing_.add(parts, *differs);
}

std::vector<Credit::Favour> Credit::favours() const {
  std::vector<Favour> favours(uses_.size());
  double of_causes = 0;
  for (const auto& [causes, worth] :
       {std::pair(&reaching_, 1.0), std::pair(&differing_, kWeightOfDiffering)}) {
    for (const auto& [part, chance] : causes->chances()) {
      const double credit = worth * std::pow(chance, kSharpness);
      const double weight = credit / (1 + uses_[part].seconds / kSecondsToHalve);
      favours[part].weight += weight;
      favours[part].sureness += credit;
      of_causes += weight;
    }
  }
  std::vector<double> curiosities(uses_.size());
  double curiosity = 0;
  for (Part part = 0; part < uses_.size(); ++part) {
    const double tries = uses_[part].programs;
    curiosities[part] = std::pow(1 + tries, -2) + kWeightOfNaming * naming_[part] *
                                                      std::pow(1 + tries / kTriesOfANamedPart, -2);
    curiosity += curiosities[part];
  }
  const double exploring = std::max(kExploringShare * of_causes, kLeastExploring);
  for (Part part = 0; part < uses_.size(); ++part) {
    favours[part].weight += exploring * curiosities[part] / curiosity;
    favours[part].sureness += std::min(curiosities[part], 1.0) * kSurenessOfTheUntried;
  }
  return favours;
}

}  // namespace viewfuzz
