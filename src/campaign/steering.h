// Steers away from bugs that have been hit. A program that runs into one again teaches nothing,
// costs compiles to file, and hides any other bug that it has. The counts are in the database, so
// lanes and later campaigns share them, and they fade once a bug is fixed.
#pragma once

#include "store/store.h"
#include "triage/known_bugs.h"

namespace viewfuzz {

class Steering {
 public:
  // A pattern of a known bug's witness is avoided after one hit, and any other after two.
  Steering(Store& store, const Environment& target, const KnownBugs& known);

  struct Outlook {
    double risk = 0;     // how likely the program is to repeat a failure
    double novelty = 0;  // how much of it has seldom been tried; 0 only without patterns
  };
  Outlook outlook(const Program& program) const;

  // Takes on a program that agreed with eager.
  void learn(const Program& program);

  // Takes on one that did not, with the part of it that the failure is about. Returns whether no
  // earlier hit or witness had foretold that.
  bool learn(const Program& program, const Program& slice, const std::string& symptom);

 private:
  std::vector<std::int64_t> keys_of(const Program& program) const;
  double evidence(const Risk& risk) const;

  Store& store_;
  std::string target_;
  std::set<std::pair<std::int64_t, std::int64_t>> witnessed_;  // patterns, and their symptoms
};

}  // namespace viewfuzz
