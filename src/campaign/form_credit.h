// Learns which forms of Python, and which values of variables, take a program to a change, and with
// which the change matters.
#pragma once

#include "campaign/credit.h"
#include "generators/form_words.h"
#include "ir/program.h"

namespace viewfuzz {

class FormCredit {
 public:
  // Until programs have told more, those are favoured that have the change's words.
  explicit FormCredit(const Words& words);

  // `differs` says whether the baseline has other bytecode or guards, if that was looked at.
  void learn(const Program& program, double seconds, bool reaches, std::optional<bool> differs);

  PythonFavours favours() const;

 private:
  Credit credit_;
};

}  // namespace viewfuzz
