// Chooses a lane's programs: from the seed alone or, with feedback, also by mutating the corpus.
// With a baseline it favours what gets to the change.
#pragma once

#include <deque>
#include <unordered_set>

#include "campaign/aim.h"
#include "campaign/bandit.h"
#include "campaign/portfolio.h"
#include "campaign/settings.h"
#include "campaign/steering.h"
#include "generators/random.h"
#include "oracles/verdict.h"
#include "store/store.h"

namespace viewfuzz {

// How a program is made when there is no change to aim at.
enum class Strategy : std::uint8_t { plain, featured, python, mutation };

struct Candidate {
  enum class Source : std::uint8_t { generator, mutation, stored, more_data };
  std::int64_t index = 0;
  Program program;
  Source source = Source::generator;
  Id entry = 0;  // in the corpus, if it is there and has not run in this environment
  const KnownBug* witness_of = nullptr;
  std::vector<std::pair<Bandit*, std::size_t>> bandit_choices;
  std::optional<Strategy> strategy;  // if the portfolio chose it
  bool has_added_calls = false;      // which no earlier torch has run
  double seconds = 0;                // that it took to judge
};

// Puts the programs that are compiled into the binary into the default corpus.
void add_shipped_seeds(Store& store);

class Search {
 public:
  Search(const CampaignSettings& settings, Id campaign, Store& store, const Environment& target);

  // Takes on what other lanes and earlier campaigns have found, before the program with this index.
  void catch_up(std::int64_t index);

  // A corpus entry's result is kept for later campaigns, so it needs the target's `own_backend`.
  Candidate next(std::int64_t index, bool own_backend = true);

  // `differs` says whether the baseline generates other code, if that was looked at.
  void learn(const Candidate& candidate, const Verdict& verdict,
             std::optional<bool> differs = std::nullopt, bool own_backend = true);

  const std::optional<Aim>& aim() const { return aim_; }

 private:
  bool can_run(const Program& program) const;
  void take_aim(const CampaignSettings& settings, const Environment& target);
  std::optional<Candidate> prepared(Random& random, std::int64_t index);
  std::optional<Candidate> untried_entry(std::int64_t index);
  double mutated_share() const;
  std::size_t promising_op(Random& random, const Program& program) const;
  std::optional<Program> on_a_named_op(Random& random, std::uint64_t stream) const;
  std::optional<Program> mutant(Random& random);
  Candidate featured(Random& random, std::int64_t index, std::uint64_t stream);
  Candidate draw_aimed(Random& random, std::int64_t index);
  Candidate draw(Random& random, std::int64_t index, Strategy strategy, std::uint64_t stream);
  Strategy choose_strategy(Random& random) const;
  double learn_risks(const Candidate& candidate, const Verdict& verdict);
  std::int64_t learn_aim(const Candidate& candidate, const Verdict& verdict,
                         std::optional<bool> differs);

  Id campaign_;
  Store& store_;
  std::uint64_t seed_;
  Shard shard_;
  GeneratorOptions generator_;
  bool is_guided_;
  bool has_untried_ = true;
  Id caught_up_to_ = 0;
  std::int64_t entries_ = 0;
  std::unordered_set<Feature> seen_;
  std::optional<Steering> steering_;
  Portfolio strategies_{static_cast<std::size_t>(Strategy::mutation) + 1};
  double usual_seconds_ = 0;
  Bandit profiles_;
  Bandit ops_;
  Bandit switches_;

  std::vector<Candidate> witnesses_;
  std::optional<Aim> aim_;
  std::vector<Program> indexed_;                 // that have reached the baseline's lines there
  std::vector<std::string_view> named_samples_;  // whose ops the change names
  std::vector<const OpInfo*> named_ops_;
  std::deque<Program> deserving_data_;
  std::unordered_set<Feature> aimed_features_;
  double mutants_worth_ = 1;  // lately, on average
  double fresh_worth_ = 0.1;
};

}  // namespace viewfuzz
