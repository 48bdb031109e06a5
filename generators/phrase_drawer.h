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
  // One that `is_brief` does so for all, around any form if none is featured, and mostly fills
  // the other holes with plain forms.
  PhraseDrawer(Random& random, const FormWeights& featured, bool is_brief = false);

  std::vector<std::string> statement();
  std::vector<std::string> block();

  // A random part of the phrase is drawn anew.
  Phrase mutated(const Phrase& phrase);

  // A new statement around a random part of it.
  Phrase around_a_part(const Phrase& phrase);

 private:
  const Form& choose_outer(const std::string& type, bool may_wander);
  std::vector<std::string> around_a_featured_form();
  std::vector<std::string> statement_around(std::vector<std::string> forms, const Form* form,
                                            bool raises);
  void fill(const Form& form, int depth, bool is_caught, std::vector<std::string>& forms);
  const Form& choose(std::string_view type, int depth, bool is_caught);
  void draw_watched(std::string_view type, int depth, bool is_caught,
                    std::vector<std::string>& forms);
  void draw(std::string_view type, int depth, bool is_caught, std::vector<std::string>& forms);

  Random& random_;
  bool is_brief_;
  bool is_seeded_;
  std::map<const Form*, double> weights_;
  std::vector<const Form*> featured_;  // those that can be part of a statement
  std::vector<double> favours_;
};

}  // namespace viewfuzz
