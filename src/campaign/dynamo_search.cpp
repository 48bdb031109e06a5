#include "campaign/dynamo_search.h"

#include <cmath>

#include "generators/python.h"
#include "ir/phrases.h"

namespace viewfuzz {
namespace {

constexpr double kVariedShare = 0.35;
constexpr double kBriefShare = 0.8;  // the other new programs are as without an aim

// Of the time. Programs without Python get the first, and the others if they reach the change.
constexpr double kLeastShareOfOps = 0.08;
constexpr double kFurtherShareOfOps = 0.07;
constexpr double kFurtherShareForGuards = 0.22;
constexpr double kShareOfOpsBeyondDynamo = 0.6;

// A batch is drawn before any of it runs, so they come only so often even while they are owed time.
constexpr double kChanceOfOps = 0.25;

constexpr std::size_t kMostParents = 200;
constexpr double kFormsForAnOp = 3;
constexpr double kLeastSeconds = 0.05;
constexpr double kPickedSecondsToHalve = 0.5;

}  // namespace

double DynamoSearch::share_without_python() const {
  if (!aim_.is_in_dynamo()) return kShareOfOpsBeyondDynamo;
  const double further = aim_.is_about_guards() ? kFurtherShareForGuards : kFurtherShareOfOps;
  return kLeastShareOfOps + further * reaching_without_python_ / (without_python_ + 1);
}

// Parents that get there in one way share the form that does it. As that form is picked again and
// again, those that get there in another way have their turn.
double DynamoSearch::weight_of(const Words& traits, const Parent& parent) const {
  double picks = 0;
  for (const std::string& trait : traits) {
    if (const auto found = picks_.find(trait); found != picks_.end())
      picks = std::max(picks, found->second);
  }
  return parent.promise / (picks + kPickedSecondsToHalve);
}

const Program& DynamoSearch::pick_a_parent(Random& random) {
  std::vector<double> weights;
  weights.reserve(parents_.size());
  for (const auto& [traits, parent] : parents_) weights.push_back(weight_of(traits, parent));
  const auto& [traits, parent] =
      *std::next(parents_.begin(), random.weighted(weights) % weights.size());
  for (const std::string& trait : traits) picks_[trait] += parent.seconds;
  return parent.program;
}

std::optional<Candidate> DynamoSearch::next(Random& random, std::int64_t index) {
  const double share = share_without_python();
  if (seconds_without_python_ <= share * seconds_ && random.chance(std::max(share, kChanceOfOps)))
    return std::nullopt;
  GeneratorOptions& generator = maker_.generator;
  generator.favours = forms_.favours();
  if (!parents_.empty() && random.chance(kVariedShare)) {
    std::optional<Program> child = brief_variant(random, generator, pick_a_parent(random));
    if (child && maker_.can_run(*child))
      return Candidate{index, std::move(*child), Candidate::Source::mutation};
  }
  std::optional<Program> brief =
      random.chance(kBriefShare) ? brief_python(random, generator) : std::nullopt;
  return Candidate{index,
                   brief && maker_.can_run(*brief) ? std::move(*brief) : maker_.with_python(index)};
}

void DynamoSearch::keep(const Candidate& candidate, double worth) {
  const Program& program = candidate.program;
  const double size = static_cast<double>(forms_in(program).size()) +
                      kFormsForAnOp * static_cast<double>(program.ops.size());
  const double promise = worth / (size * size * (candidate.seconds + kLeastSeconds));
  Parent& kept = parents_[python_traits_of(program)];
  if (promise > kept.promise) kept = {program, promise, candidate.seconds + kLeastSeconds};
  if (parents_.size() <= kMostParents) return;
  parents_.erase(std::ranges::min_element(
      parents_, {}, [&](const auto& one) { return weight_of(one.first, one.second); }));
}

void DynamoSearch::learn(const Candidate& candidate, const Aim::Progress& progress,
                         std::optional<bool> differs) {
  seconds_ += candidate.seconds;
  if (!has_python(candidate.program)) {
    seconds_without_python_ += candidate.seconds;
    ++without_python_;
    reaching_without_python_ += progress.reaches ? 1 : 0;
    return;
  }
  forms_.learn(candidate.program, candidate.seconds, progress.reaches, differs);
  if (progress.worth > 0) keep(candidate, std::pow(progress.worth, 2));
}

}  // namespace viewfuzz
