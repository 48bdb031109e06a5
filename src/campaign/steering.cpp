#include "campaign/steering.h"

#include <algorithm>

namespace viewfuzz {
namespace {

constexpr std::size_t kMostRecent = 1000;

// As if this many more programs had passed, so that a hit or two prove little.
constexpr double kDoubt = 4;

}  // namespace

bool Steering::Risk::is_in(const Traits& features) const {
  return std::ranges::includes(features, finding.features);
}

void Steering::Risk::count(const Run& run) {
  if (!is_in(run.features)) return;
  ++programs;
  hits += run.symptom == finding.symptom ? 1 : 0;
}

void Steering::watch(const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    if (finding.traits.empty() || finding.status == Status::fixed || risks_.contains(finding.id))
      continue;
    Risk& risk = risks_[finding.id] = {{finding.traits, finding.symptom}};
    for (const Run& run : recent_) risk.count(run);
  }
}

void Steering::learn(Traits features, std::string symptom) {
  recent_.push_back({std::move(features), std::move(symptom)});
  for (auto& [id, risk] : risks_) risk.count(recent_.back());
  if (recent_.size() > kMostRecent) recent_.pop_front();
}

double Steering::risk(const Traits& features) const {
  double highest = 0;
  for (const auto& [id, known] : risks_) {
    if (known.is_in(features)) highest = std::max(highest, known.hits / (known.programs + kDoubt));
  }
  return highest;
}

}  // namespace viewfuzz
