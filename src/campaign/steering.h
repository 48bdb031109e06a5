// Steers away from findings. A program that runs into a known bug teaches nothing, costs compiles
// to file, and hides any other bug that it has.
#pragma once

#include <deque>

#include "finding/records.h"

namespace viewfuzz {

class Steering {
 public:
  // Takes on the findings that it does not have yet.
  void watch(const std::vector<Finding>& findings);

  // A judged program's features_of(), and its symptom if it had one.
  void learn(Traits features, std::string symptom);

  // How likely a program is to show a finding's symptom, going by the programs that had its traits.
  double risk(const Traits& features) const;

 private:
  struct Run {
    Traits features;
    std::string symptom;
  };

  struct Risk {
    Run finding;
    double programs = 0;
    double hits = 0;

    bool is_in(const Traits& features) const;
    void count(const Run& run);
  };

  std::deque<Run> recent_;
  std::map<Id, Risk> risks_;
};

}  // namespace viewfuzz
