// The search for a change to Dynamo. What matters there is one statement or a few, so it keeps its
// programs brief, finds the statements that get to the change, and varies those.
#pragma once

#include "campaign/aim.h"
#include "campaign/candidate.h"
#include "campaign/form_credit.h"
#include "campaign/program_maker.h"

namespace viewfuzz {

class DynamoSearch {
 public:
  // `maker` and `aim` must outlive this.
  DynamoSearch(ProgramMaker& maker, const Aim& aim, const Words& words)
      : maker_(maker), aim_(aim), forms_(words) {}

  // A program with Python, or nothing if it is the turn of one without.
  std::optional<Candidate> next(Random& random, std::int64_t index);

  // From any program. `differs` is as for FormCredit.
  void learn(const Candidate& candidate, const Aim::Progress& progress,
             std::optional<bool> differs);

 private:
  struct Parent {
    Program program;
    double promise = 0;
    double seconds = 0;
  };

  double share_without_python() const;
  double weight_of(const Words& traits, const Parent& parent) const;
  const Program& pick_a_parent(Random& random);
  void keep(const Candidate& candidate, double worth);

  ProgramMaker& maker_;
  const Aim& aim_;
  FormCredit forms_;
  std::map<Words, Parent> parents_;      // the most promising for each set of traits
  std::map<std::string, double> picks_;  // by trait, the seconds of the parents that were picked
  double seconds_ = 0;
  double seconds_without_python_ = 0;
  double without_python_ = 0;
  double reaching_without_python_ = 0;
};

}  // namespace viewfuzz
