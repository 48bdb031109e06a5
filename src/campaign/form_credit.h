// Learns which forms of Python take a program to a change.
#pragma once

#include "generators/form_words.h"
#include "ir/program.h"

namespace viewfuzz {

class FormCredit {
 public:
  // Until programs have told more, those forms are favoured that have the change's words.
  explicit FormCredit(const Words& words) : named_(forms_named_by(words)) {}

  void learn(const Program& program, bool reaches);

  // High for a form with which programs get there far more often than without it.
  FormWeights weights() const;

 private:
  struct Count {
    double programs = 0;
    double reaching = 0;
  };

  FormWeights named_;
  Count all_;
  std::map<const Form*, Count> counts_;
};

}  // namespace viewfuzz
