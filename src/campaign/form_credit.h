// Learns which forms of Python, and which values of variables, take a program to a change, and with
// which the change matters.
#pragma once

#include <deque>
#include <optional>
#include <variant>

#include "generators/form_words.h"
#include "ir/program.h"

namespace viewfuzz {

class FormCredit {
 public:
  // Until programs have told more, those are favoured that have the change's words.
  explicit FormCredit(const Words& words);

  // `differs` says whether the baseline has other bytecode or guards, if that was looked at.
  void learn(const Program& program, double seconds, bool reaches, std::optional<bool> differs);

  // Mostly what gets there, so that each such form has about as much time as the others. The rest
  // is for forms that have hardly been tried.
  PythonFavours favours() const;

 private:
  using Part = std::variant<const Form*, const std::string*>;

  // Takes each part of a program to bring success by itself, with a chance of its own. So a part
  // that was only seen beside the true cause gets no credit.
  class Causes {
   public:
    void add(std::vector<Part> parts, bool is_success);
    const std::map<Part, double>& chances() const { return chances_; }

   private:
    void estimate();

    std::deque<std::vector<Part>> successes_;
    std::map<Part, double> trials_;
    std::map<Part, double> chances_;
    double programs_ = 0;
    double background_ = 0.1;  // the chance of a program whatever its parts
  };

  struct Use {
    double programs = 0;
    double seconds = 0;
  };

  Use use_of(Part part) const;
  double curiosity_about(Part part) const;

  std::map<Part, double> naming_;  // of every part, how much the change names it
  Causes reaching_;
  Causes differing_;
  std::map<Part, Use> uses_;
};

}  // namespace viewfuzz
