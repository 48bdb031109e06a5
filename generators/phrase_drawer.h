// Draws trees of forms from the grammar in ir/forms.h.
#pragma once

#include <map>

#include "generators/random.h"
#include "ir/phrases.h"

namespace viewfuzz {

class PhraseDrawer {
 public:
  // Each drawer favours its own subset of forms, and those that have one of the `wanted` words.
  PhraseDrawer(Random& random, const Words& wanted);

  std::vector<std::string> statement();
  std::vector<std::string> reading();  // a statement that only logs a short expression
  std::vector<std::string> block();

  // A random part of the phrase is drawn anew.
  Phrase mutated(const Phrase& phrase);

 private:
  const Form& choose(std::string_view type, int depth, bool is_caught);
  void draw_watched(std::string_view type, int depth, bool is_caught,
                    std::vector<std::string>& forms);
  void draw(std::string_view type, int depth, bool is_caught, std::vector<std::string>& forms);

  Random& random_;
  bool is_seeded_;
  std::map<const Form*, double> weights_;
};

}  // namespace viewfuzz
