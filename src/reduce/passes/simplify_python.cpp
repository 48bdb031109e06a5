// Makes a phrase smaller: a part stands for the whole, or the simplest form for a part. Variables
// get their usual values.
#include "ir/phrases.h"
#include "reduce/reducer.h"

namespace viewfuzz {
namespace {

using Forms = std::vector<std::string>;

// The plain forms that lead from one type to another, as from a statement to an int that it logs.
std::optional<Forms> way_between(std::string_view from, std::string_view to, int steps = 4) {
  if (from == to) return Forms{};
  for (const Form& form : forms_of(from)) {
    if (steps == 0 || !form.is_plain || form.holes.size() != 1 || form.holes[0] == from) continue;
    if (std::optional<Forms> way = way_between(form.holes[0], to, steps - 1)) {
      way->insert(way->begin(), form.name);
      return way;
    }
  }
  return std::nullopt;
}

// Reduction ends because this falls.
std::tuple<std::size_t, std::size_t, std::size_t> complexity_of(const Phrase& phrase) {
  std::size_t telling = 0;
  std::size_t places = 0;
  for (const auto& [form, end] : nodes_of(phrase)) {
    telling += form->is_plain ? 0 : 1;
    places += form - forms_of(form->type).data();
  }
  return {telling, phrase.forms.size(), places};
}

std::vector<Phrase> simpler_phrases(const Phrase& phrase) {
  const std::vector<Node> nodes = nodes_of(phrase);
  std::vector<Phrase> all;
  for (std::size_t outer = 0; outer < nodes.size(); ++outer) {
    const bool is_block = outer == 0 && phrase.ops > 0;
    const std::string_view type = is_block ? kStatement : nodes[outer].form->type;
    if (!is_block) all.push_back(with_node_replaced(phrase, outer, simplest_forms(type)));
    for (std::size_t inner = outer + 1; inner < nodes[outer].end; ++inner) {
      std::optional<Forms> forms = way_between(type, nodes[inner].form->type);
      if (!forms) continue;
      forms->insert(forms->end(), phrase.forms.begin() + inner,
                    phrase.forms.begin() + nodes[inner].end);
      all.push_back(is_block ? Phrase{*forms, phrase.first}
                             : with_node_replaced(phrase, outer, *forms));
    }
    // The commonest variable of the type, where a literal will not do.
    const std::span<const Form> others = forms_of(type);
    if (!is_block && others.size() > 1 && others[1].holes.empty())
      all.push_back(with_node_replaced(phrase, outer, Forms{others[1].name}));
  }
  std::erase_if(all,
                [&](const Phrase& one) { return complexity_of(one) >= complexity_of(phrase); });
  return all;
}

}  // namespace

Candidates simplify_python(const Program& program) {
  Candidates candidates;
  for (std::size_t i = 0; i < program.python.size(); ++i) {
    for (Phrase& phrase : simpler_phrases(program.python[i]))
      candidates.emplace_back(program).python[i] = std::move(phrase);
  }
  Words named;
  for (const Call& call : program.calls) {
    for (const auto& [name, value] : call.values) named.insert(name);
  }
  const auto drop_values = [&](const auto& is_dropped) {
    for (Call& call : candidates.emplace_back(program).calls)
      std::erase_if(call.values, [&](const auto& entry) { return is_dropped(entry.first); });
  };
  const std::vector<const Variable*> used = needed_by(program).variables;
  drop_values([&](const std::string& name) {
    return std::ranges::count(used, name, &Variable::name) == 0;
  });
  for (const std::string& name : named)
    drop_values([&](const std::string& one) { return one == name; });
  std::erase(candidates, program);
  return candidates;
}

}  // namespace viewfuzz
