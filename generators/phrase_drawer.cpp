#include "generators/phrase_drawer.h"

#include <utility>

namespace viewfuzz {
namespace {

constexpr double kSeededShare = 0.1;
constexpr double kCaughtShare = 0.3;
constexpr double kNotedShare = 0.4;
constexpr double kLeafShare = 0.45;
constexpr double kFeaturedWeight = 12;
constexpr double kBuiltAroundShare = 0.7;

std::string noting(std::string_view type) { return cat("noted($", type, ')'); }

// What such a statement changes must be looked at afterwards.
bool changes_its_first_hole(const Form& form) {
  const std::string& hole = form.holes.front();
  return form.type == kStatement && form.name == form.text && hole != "int" &&
         find_form(hole, noting(hole)) != nullptr;
}

// How many forms lie between a hole of each type and a statement.
const std::map<std::string, int>& steps_to_a_statement() {
  static const auto steps = [] {
    std::map<std::string, int> found{{std::string(kStatement), 0}};
    for (int step = 0; step < std::ssize(form_types()); ++step) {
      for (const auto& [type, distance] : std::map(found)) {
        for (const Form& form : distance == step ? forms_of(type) : std::span<const Form>{}) {
          for (const std::string& hole : form.holes) found.try_emplace(hole, step + 1);
        }
      }
    }
    return found;
  }();
  return steps;
}

const Form& catching_form() { return *std::ranges::find_if(forms_of(kStatement), &Form::catches); }

}  // namespace

PhraseDrawer::PhraseDrawer(Random& random, const FormWeights& featured)
    : random_(random), is_seeded_(random.chance(kSeededShare)) {
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) {
      double& weight = weights_[&form] =
          form.weight * (form.is_plain || random.chance(0.5) ? 1 : 0.1);
      const auto favour = featured.find(&form);
      if (favour != featured.end() && !form.is_plain)
        weight += kFeaturedWeight * std::min(favour->second, 1.0);
      if (is_seeded_ ? form.is_random : form.is_seeded) weight = 0;
      if (form.is_seeded) weight *= 10;
      if (favour != featured.end() && weight > 0 && !form.catches &&
          steps_to_a_statement().contains(type)) {
        featured_.push_back(&form);
        favours_.push_back(favour->second);
      }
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
    forms.push_back(catching_form().name);
    is_caught = true;
  }
  const Form& form = choose(type, depth, is_caught);
  forms.push_back(form.name);
  const bool only_forwards = form.is_plain && form.holes.size() == 1 && form.holes[0] != type;
  for (const std::string& hole : form.holes) {
    if (&hole == form.holes.data() && changes_its_first_hole(form)) {
      draw_watched(hole, depth - 1, is_caught, forms);
      continue;
    }
    // A statement in a statement catches for itself, since the outer one may leave a mode behind.
    draw(hole, only_forwards ? depth : depth - 1, is_caught && hole != kStatement, forms);
  }
}

// One with a hole of this type. Unless it `may_wander`, it is nearer to being a statement.
const Form& PhraseDrawer::choose_outer(const std::string& type, bool may_wander) {
  const std::map<std::string, int>& steps = steps_to_a_statement();
  std::vector<const Form*> forms;
  std::vector<double> weights;
  for (const auto& [outer, distance] : steps) {
    for (const Form& form : forms_of(outer)) {
      if (std::ranges::count(form.holes, type) == 0 || form.catches ||
          (!may_wander && distance >= steps.at(type)))
        continue;
      forms.push_back(&form);
      weights.push_back(weights_.at(&form));
    }
  }
  return *forms[random_.weighted(weights) % forms.size()];
}

// From the inside out, since forms that are drawn from the top seldom get to a given one.
std::vector<std::string> PhraseDrawer::around_a_featured_form() {
  const Form* form = featured_[random_.weighted(favours_) % featured_.size()];
  std::vector<std::string> forms{form->name};
  for (const std::string& hole : form->holes) {
    if (&hole == form->holes.data() && changes_its_first_hole(*form)) {
      draw_watched(hole, 1, false, forms);
    } else {
      draw(hole, random_.one_of({0, 0, 1}), false, forms);
    }
  }
  bool raises = form->raises;
  for (int wanders = random_.one_of({0, 1, 1, 2});; --wanders) {
    if (form->type == kStatement && std::exchange(raises, false))
      forms.insert(forms.begin(), catching_form().name);
    if (form->type == kStatement && (wanders <= 0 || random_.chance(0.5))) return forms;
    const Form& outer = choose_outer(form->type, wanders > 0);
    std::int64_t place = random_.between(1, std::ranges::count(outer.holes, form->type));
    std::vector<std::string> around{outer.name};
    for (const std::string& hole : outer.holes) {
      if (hole == form->type && --place == 0) {
        around.insert(around.end(), forms.begin(), forms.end());
      } else {
        draw(hole, random_.one_of({0, 0, 1}), false, around);
      }
    }
    forms = std::move(around);
    form = &outer;
    raises = raises || outer.raises;
  }
}

std::vector<std::string> PhraseDrawer::statement() {
  if (!featured_.empty() && random_.chance(kBuiltAroundShare)) return around_a_featured_form();
  std::vector<std::string> forms;
  draw(kStatement, random_.one_of({1, 2, 2, 2, 3}), false, forms);
  return forms;
}

std::vector<std::string> PhraseDrawer::reading() {
  if (!featured_.empty() && random_.chance(kBuiltAroundShare)) return around_a_featured_form();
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
