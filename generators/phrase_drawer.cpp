#include "generators/phrase_drawer.h"

#include <utility>

namespace viewfuzz {
namespace {

constexpr double kSeededShare = 0.1;
constexpr double kCaughtShare = 0.3;
constexpr double kNotedShare = 0.4;
constexpr double kLeafShare = 0.45;
constexpr std::size_t kFewForms = 18;
constexpr double kLoggedShare = 0.7;
constexpr double kBriefOddLeafWeight = 0.1;
constexpr double kBuiltAroundShare = 0.7;
constexpr double kPlainPartWeight = 0.3;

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

// For each type that has them, the forms that put a value of it into the log just as it is.
const std::map<std::string, std::vector<std::string>>& ways_into_the_log() {
  static const auto ways = [] {
    std::map<std::string, std::vector<std::string>> found{
        {"any", {forms_of(kStatement).front().name}}};
    for (std::size_t known = 0; std::exchange(known, found.size()) != found.size();) {
      for (auto [type, way] : std::map(found)) {
        for (const Form& form : forms_of(type)) {
          if (form.holes.size() != 1 || form.text != '$' + form.holes.front()) continue;
          if (const auto [entry, is_new] = found.try_emplace(form.holes.front(), way); is_new)
            entry->second.push_back(form.name);
        }
      }
    }
    return found;
  }();
  return ways;
}

const Form& catching_form() { return *std::ranges::find_if(forms_of(kStatement), &Form::catches); }

}  // namespace

PhraseDrawer::PhraseDrawer(Random& random, const FormWeights& featured, bool is_brief)
    : random_(random), is_brief_(is_brief), is_seeded_(random.chance(kSeededShare)) {
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) {
      double& weight = weights_[&form] =
          form.weight * (form.is_plain || random.chance(0.5) ? 1 : 0.1);
      const auto found = featured.find(&form);
      if (is_seeded_ ? form.is_random : form.is_seeded) weight = 0;
      if (form.is_seeded) weight *= 10;
      const double favour = found != featured.end()        ? found->second
                            : is_brief && featured.empty() ? 1
                                                           : 0;
      if (favour > 0 && weight > 0 && !form.catches && steps_to_a_statement().contains(type)) {
        featured_.push_back(&form);
        favours_.push_back(favour);
      }
    }
  }
}

const Form& PhraseDrawer::choose(std::string_view type, int depth, bool is_caught) {
  const std::span<const Form> forms = forms_of(type);
  const bool has_leaves = forms.front().holes.empty();
  const bool ends = depth <= 0 || (has_leaves && random_.chance(kLeafShare / depth));
  // Of a few forms, each is a case of what the outer form does, and none is a distraction.
  const bool takes_any = is_brief_ && forms.size() <= kFewForms;
  std::vector<double> weights;
  for (const Form& form : forms) {
    const bool nests = std::ranges::count(form.holes, type) > 0;
    const bool fits = !ends || (has_leaves && !takes_any ? form.holes.empty() : !nests);
    // What raises is all that a `catch` is for.
    const double bias = form.raises ? (is_caught ? 4 : 0) : form.catches ? 0 : 1;
    const double brevity =
        is_brief_ && ends && !takes_any && !form.is_plain ? kBriefOddLeafWeight : 1;
    weights.push_back(fits ? weights_.at(&form) * bias * brevity : 0);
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
  fill(choose(type, depth, is_caught), depth, is_caught, forms);
}

void PhraseDrawer::fill(const Form& form, int depth, bool is_caught,
                        std::vector<std::string>& forms) {
  forms.push_back(form.name);
  const bool only_forwards = form.is_plain && form.holes.size() == 1 && form.holes[0] != form.type;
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
      // Plain forms are common so that statements come to an end, and wandering is for the others.
      const double weight = weights_.at(&form);
      weights.push_back(may_wander ? std::min(weight, 1.0) : weight);
    }
  }
  return *forms[random_.weighted(weights) % forms.size()];
}

// From the inside out, since forms that are drawn from the top seldom get to a given one.
std::vector<std::string> PhraseDrawer::around_a_featured_form() {
  const Form* form = featured_[random_.weighted(favours_) % featured_.size()];
  std::vector<std::string> forms;
  fill(*form, random_.one_of({1, 1, 2}), false, forms);
  return statement_around(std::move(forms), form, form->raises);
}

// `form` is the first of `forms`, and `raises` says whether any of them may.
std::vector<std::string> PhraseDrawer::statement_around(std::vector<std::string> forms,
                                                        const Form* form, bool raises) {
  const int least = form->holes.empty() ? 1 : 0;  // a leaf alone does next to nothing
  for (int wanders = least + random_.one_of({0, 0, 0, 1, 1 - least});; --wanders) {
    if (form->type == kStatement && std::exchange(raises, false))
      forms.insert(forms.begin(), catching_form().name);
    if (form->type == kStatement && (wanders <= 0 || random_.chance(0.5))) return forms;
    if (const auto way = ways_into_the_log().find(form->type);
        wanders <= 0 && way != ways_into_the_log().end() && random_.chance(kLoggedShare)) {
      forms.insert(forms.begin(), way->second.begin(), way->second.end());
      form = &forms_of(kStatement).front();
      continue;
    }
    const Form& outer = choose_outer(form->type, wanders > 0);
    std::int64_t place = random_.between(1, std::ranges::count(outer.holes, form->type));
    std::vector<std::string> around{outer.name};
    for (const std::string& hole : outer.holes) {
      const bool is_changed = &hole == outer.holes.data() && changes_its_first_hole(outer);
      if (hole == form->type && --place == 0) {
        if (is_changed && !form->holes.empty()) around.push_back(noting(hole));
        around.insert(around.end(), forms.begin(), forms.end());
      } else if (is_changed) {
        draw_watched(hole, 1, false, around);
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
  if (!featured_.empty() && (is_brief_ || random_.chance(kBuiltAroundShare)))
    return around_a_featured_form();
  std::vector<std::string> forms;
  draw(kStatement, random_.one_of({1, 2, 2, 2, 3}), false, forms);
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

Phrase PhraseDrawer::around_a_part(const Phrase& phrase) {
  const std::vector<Node> nodes = nodes_of(phrase);
  std::vector<double> weights;
  for (const auto& [form, end] : nodes) {
    const double weight = form->is_plain ? kPlainPartWeight : 1;
    weights.push_back(steps_to_a_statement().contains(form->type) && !form->catches ? weight : 0);
  }
  const std::size_t first = random_.weighted(weights);
  if (first >= nodes.size()) return mutated(phrase);
  const std::size_t end = nodes[first].end;
  const bool raises = std::any_of(nodes.begin() + first, nodes.begin() + end,
                                  [](const Node& node) { return node.form->raises; });
  return {statement_around({phrase.forms.begin() + first, phrase.forms.begin() + end},
                           nodes[first].form, raises),
          phrase.first};
}

}  // namespace viewfuzz
