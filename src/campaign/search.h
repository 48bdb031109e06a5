// Chooses a lane's programs: from the seed alone or, with feedback, also by mutating the corpus.
#pragma once

#include <unordered_set>

#include "campaign/bandit.h"
#include "campaign/settings.h"
#include "campaign/steering.h"
#include "generators/random.h"
#include "oracles/verdict.h"
#include "store/store.h"

namespace viewfuzz {

struct Candidate {
  std::int64_t index = 0;
  Program program;
  Id entry = 0;  // in the corpus, if it is there and has not run in this environment
  std::vector<std::pair<Bandit*, std::size_t>>
      bandit_choices;  // the choices that portfolios made for it
};

// Puts the programs that are compiled into the binary into the default corpus.
void add_shipped_seeds(Store& store);

class Search {
 public:
  Search(const CampaignSettings& settings, Id campaign, Store& store, const Environment& target);

  // Takes on what other lanes and earlier campaigns have found, before the program with this index.
  void catch_up(std::int64_t index);

  Candidate next(std::int64_t index);
  void learn(const Candidate& candidate, const Verdict& verdict);

 private:
  std::optional<Candidate> untried_entry(std::int64_t index);
  Candidate draw(Random& random, std::int64_t index, int attempt);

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
  Steering steering_;
  Bandit profiles_;
  Bandit ops_;
  Bandit switches_;
};

}  // namespace viewfuzz
