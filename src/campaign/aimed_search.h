// The search when there is a change to aim at. What looks like an old bug may be just where the
// change is, so nothing is passed over.
#pragma once

#include <deque>
#include <unordered_set>

#include "campaign/aim.h"
#include "campaign/credit.h"
#include "campaign/dynamo_search.h"
#include "campaign/program_maker.h"
#include "oracles/verdict.h"
#include "store/store.h"

namespace viewfuzz {

class AimedSearch {
 public:
  // `maker` and `change` must outlive this. It turns `maker` towards what the change names.
  AimedSearch(ProgramMaker& maker, const Change& change, Store& store, Id campaign);

  const Aim& aim() const { return aim_; }

  // Takes on an entry of the corpus that is kept for this aim.
  void take_on(const CorpusEntry& entry);

  // Now and then, a program that got far, with more calls.
  std::optional<Candidate> with_more_calls(Random& random, std::int64_t index);

  Candidate next(Random& random, std::int64_t index);

  // `differs` says whether the baseline generates other code, if that was looked at. `novelties`
  // are the features that no program had had.
  void learn(const Candidate& candidate, const Verdict& verdict, std::optional<bool> differs,
             std::int64_t novelties);

 private:
  void find_named_ops();
  void favour_named_options(const Change& change);
  double mutated_share() const;
  std::optional<Program> on_a_named_op(Random& random, std::uint64_t stream) const;
  Program survey(std::uint64_t stream) const;
  Candidate draw(Random& random, std::int64_t index);

  ProgramMaker& maker_;
  Store& store_;
  Id campaign_;
  Aim aim_;
  Credit ops_;                            // by their places in the table
  std::vector<const OpInfo*> named_ops_;  // that a changed function is named after
  std::vector<std::string_view> named_samples_;
  std::vector<std::string_view> mentioned_samples_;
  std::vector<const Profile*> named_profiles_;  // that a changed file is named after
  std::optional<DynamoSearch> dynamo_;          // for a change to Dynamo
  std::deque<Program> deserving_data_;
  std::unordered_set<Feature> features_;  // of the corpus
  double mutants_worth_ = 1;              // lately, on average
  double fresh_worth_ = 0.1;
};

}  // namespace viewfuzz
