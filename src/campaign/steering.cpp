#include "campaign/steering.h"

#include <algorithm>
#include <cmath>

#include "campaign/patterns.h"
#include "oracles/symptom.h"

namespace viewfuzz {
namespace {

// What is left of the counts with each further program, so about 20 are remembered.
constexpr double kFading = 0.95;

// Another symptom takes a pattern over from one that has fewer hits than this.
constexpr double kEstablished = 1.5;

constexpr double kForetold = 0.25;

std::int64_t key_of(std::string_view text) {
  return static_cast<std::int64_t>(stable_hash(text) >> 1U);
}

void count_program(Risk& risk) {
  risk.programs = kFading * risk.programs + 1;
  risk.hits *= kFading;
}

}  // namespace

Steering::Steering(Store& store, const Environment& target, const KnownBugs& known)
    : store_(store), target_(cat(is_cuda(target), target.backend, target.subclass, ' ')) {
  for (const KnownBug& bug : known) {
    for (const auto& [program, fingerprint] : bug.witnesses) {
      if (!fingerprint) continue;
      try {
        for (const std::int64_t pattern : keys_of(program))
          witnessed_.emplace(pattern, key_of(gist_of(fingerprint->symptom)));
      } catch (const InvalidProgram&) {
        // The reference cannot run it, so no generated program is like it.
      }
    }
  }
}

std::vector<std::int64_t> Steering::keys_of(const Program& program) const {
  std::vector<std::int64_t> keys;
  for (const std::string& pattern : patterns_in(program)) keys.push_back(key_of(target_ + pattern));
  return keys;
}

// In hits.
double Steering::evidence(const Risk& risk) const {
  return risk.hits + (witnessed_.contains({risk.pattern, risk.symptom}) ? 1 : 0);
}

Steering::Outlook Steering::outlook(const Program& program) const {
  const std::vector<std::int64_t> keys = keys_of(program);
  double highest = 0;
  auto untried = static_cast<double>(keys.size());
  for (const Risk& risk : store_.risks(keys)) {
    // One hit does not tell which of its patterns was to blame.
    highest = std::max(highest, (evidence(risk) - 1) / (risk.programs + 1));
    untried -= risk.programs / (risk.programs + 1);
  }
  // By the root of the patterns' number, since a longer program takes longer and hides more.
  return {highest, untried / std::sqrt(static_cast<double>(keys.size() + 1))};
}

void Steering::learn(const Program& program) {
  store_.update_risks(keys_of(program), count_program);
}

bool Steering::learn(const Program& program, const Program& slice, const std::string& symptom) {
  const std::vector<std::int64_t> suspects = keys_of(slice);
  const std::int64_t ours = key_of(gist_of(symptom));
  double foretold = 0;
  store_.update_risks(keys_of(program), [&](Risk& risk) {
    const bool is_suspect = std::ranges::count(suspects, risk.pattern) > 0;
    if (is_suspect && risk.symptom != ours && risk.hits < kEstablished)
      risk = {risk.pattern, risk.programs, 0, ours};
    const bool counts = is_suspect && risk.symptom == ours;
    if (counts) foretold = std::max(foretold, evidence(risk) / (risk.programs + 1));
    count_program(risk);
    risk.hits += counts ? 1 : 0;
  });
  return foretold < kForetold;
}

}  // namespace viewfuzz
