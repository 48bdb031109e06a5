// The search when there is no change to aim at. It gives time to the ways of making programs that
// have lately found something, and steers away from bugs that have been hit.
#pragma once

#include "campaign/portfolio.h"
#include "campaign/program_maker.h"
#include "campaign/steering.h"
#include "oracles/verdict.h"

namespace viewfuzz {

// A program is drawn so often at most. Each draw has a stream of its own, by these high bits.
inline constexpr std::uint64_t kMostDraws = 4;
inline constexpr std::uint64_t kStreamBits = 48;

class OpenSearch {
 public:
  // `maker` must outlive this.
  OpenSearch(ProgramMaker& maker, Store& store, const KnownBugs& known);
  OpenSearch(const OpenSearch&) = delete;
  OpenSearch& operator=(const OpenSearch&) = delete;

  // `entries` is the size of the corpus.
  Candidate next(Random& random, std::int64_t index, std::int64_t entries);

  // `novelties` are the features that no program had had.
  void learn(const Candidate& candidate, const Verdict& verdict, std::int64_t novelties);

 private:
  Strategy choose_strategy(Random& random, std::int64_t entries) const;
  Candidate draw(Random& random, std::int64_t index, Strategy strategy, std::uint64_t stream);
  double learn_risks(const Candidate& candidate, const Verdict& verdict);

  ProgramMaker& maker_;
  Steering steering_;
  Portfolio strategies_{static_cast<std::size_t>(Strategy::mutation) + 1};
  double usual_seconds_ = 0;
};

}  // namespace viewfuzz
