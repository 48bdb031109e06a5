#include "campaign/open_search.h"

#include <algorithm>

#include "oracles/symptom.h"
#include "reduce/edit.h"

namespace viewfuzz {
namespace {

// Shares of the time at the start. In a new database, a second of Python finds twice as much as a
// second of the others, and mutants find least.
constexpr double kPlainShare = 0.5;
constexpr double kPythonShare = 0.3;
constexpr double kFeaturedShare = 0.1;
constexpr double kMutatedShare = 0.1;
constexpr double kEntriesForFullShare = 1000;

// A hit that nothing had foretold is worth 1. By code alone, choices with few bugs would win.
constexpr double kWorthOfALowHit = 0.2;
constexpr double kFeaturesForAHit = 400;
constexpr double kMostWorthOfFeatures = 0.1;
constexpr double kForgettingOfSeconds = 0.05;

// A program is passed over by how far its risk is above the usual, but never for certain.
constexpr double kUsualRisk = 0.12;
constexpr double kAversion = 4;
constexpr double kMostAversion = 0.9;

double aversion_to(double risk) {
  return std::clamp(kAversion * (risk - kUsualRisk), 0.0, kMostAversion);
}

}  // namespace

OpenSearch::OpenSearch(ProgramMaker& maker, Store& store, const KnownBugs& known)
    : maker_(maker), steering_(store, maker.generator.target, known) {
  // Python has a share of the time instead.
  if (double& python = maker.generator.profile.shares.python; python < 1) python = 0;
  maker.promise = [this](const Program& program) {
    const auto [risk, novelty] = steering_.outlook(program);
    return novelty * (1 - aversion_to(risk));
  };
}

Strategy OpenSearch::choose_strategy(Random& random, std::int64_t entries) const {
  const Backend& backend = maker_.generator.target.backend;
  const bool mixes_in_python =
      maker_.is_unrestricted() && backend != Backend::aoti && !is_custom(backend);
  const double filled = std::min(1.0, static_cast<double>(entries) / kEntriesForFullShare);
  return static_cast<Strategy>(strategies_.choose(
      random,
      {kPlainShare, kFeaturedShare, mixes_in_python ? kPythonShare : 0, kMutatedShare * filled}));
}

Candidate OpenSearch::draw(Random& random, std::int64_t index, Strategy strategy,
                           std::uint64_t stream) {
  if (strategy == Strategy::featured) return maker_.featured(random, index, stream);
  if (auto child = strategy == Strategy::mutation ? maker_.mutant(random) : std::nullopt)
    return {index, std::move(*child), Candidate::Source::mutation};
  return {index, strategy == Strategy::python ? maker_.with_python(stream) : maker_.plain(stream)};
}

Candidate OpenSearch::next(Random& random, std::int64_t index, std::int64_t entries) {
  const Strategy strategy = choose_strategy(random, entries);
  for (std::uint64_t attempt = 0;; ++attempt) {
    Candidate candidate = draw(random, index, strategy, index + (attempt << kStreamBits));
    candidate.strategy = strategy;
    if (attempt + 1 == kMostDraws ||
        !random.chance(aversion_to(steering_.outlook(candidate.program).risk)))
      return candidate;
  }
}

// Returns what the program was worth, in hits.
double OpenSearch::learn_risks(const Candidate& candidate, const Verdict& verdict) {
  if (verdict.outcome == Outcome::agree) steering_.learn(candidate.program);
  if (verdict.outcome != Outcome::diverge) return 0;
  const Failure& failure = verdict.failures.front();
  const bool is_news =
      steering_.learn(candidate.program, focus_on(candidate.program, failure), symptom_of(failure));
  return !is_news ? 0 : failure.severity == Severity::low ? kWorthOfALowHit : 1;
}

void OpenSearch::learn(const Candidate& candidate, const Verdict& verdict, std::int64_t novelties) {
  const double hits = learn_risks(candidate, verdict);
  usual_seconds_ +=
      (usual_seconds_ == 0 ? 1 : kForgettingOfSeconds) * (candidate.seconds - usual_seconds_);
  const double cost = usual_seconds_ == 0 ? 1 : candidate.seconds / usual_seconds_;
  for (const auto& [bandit, choice] : candidate.bandit_choices)
    bandit->learn(choice, novelties + static_cast<std::int64_t>(hits * kFeaturesForAHit), cost);
  if (candidate.strategy) {
    const double in_features = static_cast<double>(novelties) / kFeaturesForAHit;
    strategies_.learn(static_cast<std::size_t>(*candidate.strategy),
                      hits + std::min(in_features, kMostWorthOfFeatures), candidate.seconds);
  }
}

}  // namespace viewfuzz
