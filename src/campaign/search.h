// Chooses a lane's programs. Without feedback they follow from the seed alone. With it, this keeps
// the corpus, runs stored programs in their turn, and leaves the rest to an open or an aimed
// search.
#pragma once

#include <unordered_set>

#include "campaign/aimed_search.h"
#include "campaign/open_search.h"
#include "campaign/settings.h"

namespace viewfuzz {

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

  // Null if there is no change to aim at.
  const Aim* aim() const { return aimed_ ? &aimed_->aim() : nullptr; }

 private:
  bool is_in_dynamo() const { return aimed_ && aimed_->aim().is_in_dynamo(); }
  void take_shipped_programs(const CampaignSettings& settings);
  std::optional<Candidate> shipped(std::int64_t index) const;
  std::optional<Candidate> untried_entry(std::int64_t index);

  Id campaign_;
  Store& store_;
  Shard shard_;
  ProgramMaker maker_;
  std::optional<OpenSearch> open_;  // with feedback there is this or the next
  std::optional<AimedSearch> aimed_;
  bool has_untried_ = true;
  Id caught_up_to_ = 0;
  std::int64_t entries_ = 0;
  std::unordered_set<Feature> seen_;
  std::vector<Candidate> witnesses_;
  std::vector<Program> indexed_;  // that have reached the baseline's lines at the change
};

}  // namespace viewfuzz
