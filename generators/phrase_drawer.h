// Draws trees of forms from the grammar in ir/forms.h.
#pragma once

#include <map>

#include "generators/form_words.h"
#include "generators/random.h"
#include "ir/phrases.h"

namespace viewfuzz {

class PhraseDrawer {
 public:
  // Each drawer favours its own subset of forms, and builds most statements around a featured one.
  PhraseDrawer(Random& random, const FormWeights& featured);

  std::vector<std::string> statement();
  std::vector<std::string> reading();  // a statement that only logs a short expression
  std::vector<std::string> block();

  // A random part of the phrase is drawn anew.
  Phrase mutated(const Phrase& phrase);

 private:
  const Form& choose_outer(const std::string& type, bool may_wander);
  std::vector<std::string> around_a_featured_form();
  const Form& choose(std::string_view type, int depth, bool is_caught);
  void draw_watched(std::string_view type, int depth, bool is_caught,
                    std::vector<std::string>& forms);
  void draw(std::string_view type, int depth, bool is_caught, std::vector<std::string>& forms);

  Random& random_;
  bool is_seeded_;
  std::map<const Form*, double> weights_;
  std::vector<const Form*> featured_;  // those that can be part of a statement
  std::vector<double> favours_;
};

}  // namespace viewfuzz
