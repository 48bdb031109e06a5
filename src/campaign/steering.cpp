#include "campaign/steering.h"

#include <algorithm>

namespace viewfuzz {
namespace {

constexpr std::size_t kMostRecent = 1000;

// As if this many more programs had passed, so that a hit or two prove little.
constexpr double kDoubt = 4;

}  // namespace

bool Steering::Hazard::is_in(const Traits& features) const {
  return std::ranges::includes(features, finding.features);
}

void Steering::Hazard::count(const Run& run) {
  if (!is_in(run.features)) return;
  ++programs;
  hits += run.symptom == finding.symptom ? 1 : 0;
}

void Steering::watch(const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    if (finding.traits.empty() || finding.status == "fixed" || hazards_.contains(finding.id))
      continue;
    Hazard& hazard = hazards_[finding.id] = {{finding.traits, finding.symptom}};
    for (const Run& run : recent_) hazard.count(run);
  }
}

void Steering::learn(Traits features, std::string symptom) {
  recent_.push_back({std::move(features), std::move(symptom)});
  for (auto& [id, hazard] : hazards_) hazard.count(recent_.back());
  if (recent_.size() > kMostRecent) recent_.pop_front();
}

double Steering::risk(const Traits& features) const {
  double highest = 0;
  for (const auto& [id, hazard] : hazards_) {
    if (hazard.is_in(features))
      highest = std::max(highest, hazard.hits / (hazard.programs + kDoubt));
  }
  return highest;
}

}  // namespace viewfuzz
