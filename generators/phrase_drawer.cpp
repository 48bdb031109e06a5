#include "generators/phrase_drawer.h"

#include <cmath>
#include <regex>

namespace viewfuzz {
namespace {

constexpr double kSeededShare = 0.1;
constexpr double kCaughtShare = 0.3;
constexpr double kNotedShare = 0.4;
constexpr double kLeafShare = 0.45;
constexpr double kWantedWeight = 12;

std::string noting(std::string_view type) { return cat("noted($", type, ')'); }

// "insert" for "$list.insert($int, $int)".
const Words& all_words_of(const Form& form) {
  static const auto all = [] {
    static const std::regex word("[A-Za-z]{3,}");
    static const std::regex hole(R"(\$\w+)");
    std::map<const Form*, Words> words;
    for (const std::string& type : form_types()) {
      for (const Form& one : forms_of(type)) {
        std::string text = one.name + ' ' + std::regex_replace(one.text, hole, "");
        // A guard is named after what it watches, such as `__kwdefaults__`.
        for (const Variable& variable : variables()) {
          if (one.words.contains(variable.name.substr(0, variable.name.find('.'))))
            text += cat(' ', variable.name);
        }
        words[&one] = {std::sregex_token_iterator(text.begin(), text.end(), word), {}};
      }
    }
    return words;
  }();
  return all.at(&form);
}

// A word that few forms have says most.
int forms_with(const std::string& word) {
  static const auto counts = [] {
    std::map<std::string, int> all;
    for (const std::string& type : form_types()) {
      for (const Form& form : forms_of(type)) {
        for (const std::string& one : all_words_of(form)) ++all[one];
      }
    }
    return all;
  }();
  return counts.at(word);
}

}  // namespace

PhraseDrawer::PhraseDrawer(Random& random, const Words& wanted)
    : random_(random), is_seeded_(random.chance(kSeededShare)) {
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) {
      double& weight = weights_[&form] =
          form.weight * (form.is_plain || random.chance(0.5) ? 1 : 0.1);
      for (const std::string& word : wanted) {
        if (!form.is_plain && all_words_of(form).contains(word))
          weight += kWantedWeight / std::sqrt(forms_with(word));
      }
      if (is_seeded_ ? form.is_random : form.is_seeded) weight = 0;
      if (form.is_seeded) weight *= 10;
    }
  }
}

const Form& PhraseDrawer::choose(std::string_view type, int depth, bool is_caught) {
  const std::span<const Form> forms = forms_of(type);
  const bool has_leaves = forms.front().holes.empty();
  const bool ends = depth <= 0 || (has_leaves && random_.chance(kLeafShare / depth));
  std::vector<double> weights;
  for (const Form& form : forms) {
    const bool nests = std::ranges::count(form.holes, type) > 0;
    const bool fits = !ends || (has_leaves ? form.holes.empty() : !nests);
    // What raises is all that a `catch` is for.
    const double bias = form.raises ? (is_caught ? 4 : 0) : form.catches ? 0 : 1;
    weights.push_back(fits ? weights_.at(&form) * bias : 0);
  }
  return forms[random_.weighted(weights) % forms.size()];
}

// A variable, or any value that is put into the log.
void PhraseDrawer::draw_watched(std::string_view type, int depth, bool is_caught,
                                std::vector<std::string>& forms) {
  if (random_.chance(kNotedShare)) {
    forms.push_back(noting(type));
    return draw(type, depth, is_caught, forms);
  }
  std::vector<std::string> names;
  for (const Variable& variable : variables()) {
    if (find_form(type, variable.name) != nullptr) names.push_back(variable.name);
  }
  forms.push_back(random_.element_of(names));
}

void PhraseDrawer::draw(std::string_view type, int depth, bool is_caught,
                        std::vector<std::string>& forms) {
  if (type == kStatement && !is_caught && random_.chance(kCaughtShare)) {
    forms.push_back(std::ranges::find_if(forms_of(type), &Form::catches)->name);
    is_caught = true;
  }
  const Form& form = choose(type, depth, is_caught);
  forms.push_back(form.name);
  const bool only_forwards = form.is_plain && form.holes.size() == 1 && form.holes[0] != type;
  for (const std::string& hole : form.holes) {
    // What a statement changes must be looked at afterwards.
    if (type == kStatement && form.name == form.text && &hole == form.holes.data() &&
        find_form(hole, noting(hole)) != nullptr && hole != "int") {
      draw_watched(hole, depth - 1, is_caught, forms);
      continue;
    }
    // A statement in a statement catches for itself, since the outer one may leave a mode behind.
    draw(hole, only_forwards ? depth : depth - 1, is_caught && hole != kStatement, forms);
  }
}

std::vector<std::string> PhraseDrawer::statement() {
  std::vector<std::string> forms;
  draw(kStatement, random_.one_of({1, 2, 2, 2, 3}), false, forms);
  return forms;
}

std::vector<std::string> PhraseDrawer::reading() {
  std::vector<std::string> forms{forms_of(kStatement).front().name};
  draw("any", random_.one_of({1, 2, 2}), false, forms);
  return forms;
}

std::vector<std::string> PhraseDrawer::block() {
  std::vector<std::string> forms;
  draw(kBlock, 2, false, forms);
  return forms;
}

Phrase PhraseDrawer::mutated(const Phrase& phrase) {
  const std::vector<Node> nodes = nodes_of(phrase);
  const auto node =
      static_cast<std::size_t>(random_.between(nodes.size() > 1 ? 1 : 0, std::ssize(nodes) - 1));
  std::vector<std::string> forms;
  draw(nodes[node].form->type, random_.one_of({0, 1, 1, 2}), nodes.front().form->catches, forms);
  return with_node_replaced(phrase, node, forms);
}

}  // namespace viewfuzz
