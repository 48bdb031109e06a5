#include "ir/phrases.h"

#include "base/error.h"

namespace viewfuzz {
namespace {

// Python itself allows 20 nested blocks and 200 nested brackets.
constexpr std::size_t kMostForms = 400;

void add_nodes(const Phrase& phrase, std::string_view type, std::vector<Node>& nodes) {
  const std::size_t index = nodes.size();
  if (index == phrase.forms.size()) throw InvalidProgram(cat("its last form lacks a $", type));
  const Form* form = find_form(type, phrase.forms[index]);
  if (form == nullptr)
    throw InvalidProgram(cat('"', one_line(phrase.forms[index]), "\" is no form of a $", type));
  nodes.push_back({form});
  for (const std::string& hole : form->holes) add_nodes(phrase, hole, nodes);
  nodes[index].end = nodes.size();
}

std::string label_of(const Form& form) {
  if (form.name != form.text) return form.name;
  // The type says which code runs for a method, an index or an operator.
  return join(pieces_of(form.text), "",
              [](std::string_view piece) { return piece.substr(piece.starts_with('$') ? 1 : 0); });
}

}  // namespace

std::vector<Node> nodes_of(const Phrase& phrase) {
  if (phrase.forms.size() > kMostForms)
    throw InvalidProgram(cat("it has more than the limit of ", kMostForms, " forms"));
  std::vector<Node> nodes;
  add_nodes(phrase, phrase.ops > 0 ? kBlock : kStatement, nodes);
  if (nodes.size() < phrase.forms.size()) throw InvalidProgram("it has more forms than holes");
  return nodes;
}

Phrase with_node_replaced(Phrase phrase, std::size_t node, std::span<const std::string> forms) {
  const std::size_t end = nodes_of(phrase).at(node).end;
  std::vector<std::string>& all = phrase.forms;
  all.insert(all.erase(all.begin() + node, all.begin() + end), forms.begin(), forms.end());
  return phrase;
}

std::vector<std::string> simplest_forms(std::string_view type) {
  const Form& form = forms_of(type).front();
  std::vector<std::string> forms{form.name};
  for (const std::string& hole : form.holes) {
    for (std::string& inner : simplest_forms(hole)) forms.push_back(std::move(inner));
  }
  return forms;
}

std::vector<const Form*> forms_in(const Program& program) {
  std::vector<const Form*> forms;
  for (const Phrase& phrase : program.python) {
    for (const Node& node : nodes_of(phrase)) forms.push_back(node.form);
  }
  for (const Call& call : program.calls) {
    if (!call.mode.empty()) forms.push_back(find_form(kMode, call.mode));
  }
  return forms;
}

bool has_python(const Program& program) {
  return !program.python.empty() ||
         std::ranges::any_of(program.calls, [](const Call& call) { return !call.mode.empty(); }) ||
         std::ranges::any_of(program.ops, [](const Op& op) { return op.passed.has_value(); });
}

std::string first_word(const Variable& variable) {
  return variable.name.substr(0, variable.name.find('.'));
}

Needed needed_by(const Program& program) {
  Words words;
  for (const Form* form : forms_in(program)) words.insert(form->words.begin(), form->words.end());
  if (words.empty()) return {};
  Needed needed;
  // A helper sees no arguments, so its own names may be like theirs.
  Words globals = words;
  for (std::size_t known = 0; known != words.size() + globals.size();) {
    known = words.size() + globals.size();
    needed = {};
    for (const Variable& variable : variables()) {
      if (!(variable.is_argument ? words : globals).contains(first_word(variable))) continue;
      needed.variables.push_back(&variable);
      for (const Call& call : program.calls) words.merge(words_in(value_in(call, variable)));
      if (program.calls.empty() || value_in(program.calls.front(), variable) == kKept)
        words.merge(words_in(variable.values.front()));
    }
    globals.insert(words.begin(), words.end());
    for (const Helper& helper : helpers()) {
      if (!globals.contains(helper.name)) continue;
      needed.helpers.push_back(&helper);
      globals.insert(helper.words.begin(), helper.words.end());
    }
  }
  return needed;
}

bool has_gradients(const Program& program) {
  return any_input(program, &Input::requires_grad) ||
         std::ranges::any_of(needed_by(program).variables, &Variable::has_gradients);
}

const std::string& value_in(const Call& call, const Variable& variable) {
  const auto found = call.values.find(variable.name);
  return found == call.values.end() ? variable.values.front() : found->second;
}

void set_value(Call& call, const Variable& variable, std::string_view value) {
  call.values[variable.name] = value;
  if (value == variable.values.front()) call.values.erase(variable.name);
}

Words traits_of(const Phrase& phrase) {
  Words traits;
  Words read;
  for (const auto& [form, end] : nodes_of(phrase)) {
    if (!form->is_plain) traits.insert(label_of(*form));
    for (const Variable& variable : variables()) {
      if (form->words.contains(variable.name)) read.insert(variable.name);
    }
  }
  if (read.size() > 1) read.erase("log");
  return traits.empty() ? read : traits;
}

bool is_trait_of_a_form(const std::string& trait) {
  static const Words labels = [] {
    Words all;
    for (const std::string& type : form_types()) {
      for (const Form& form : forms_of(type)) all.insert(label_of(form));
    }
    return all;
  }();
  return labels.contains(trait);
}

Words python_traits_of(const Program& program) {
  Words traits;
  for (const Phrase& phrase : program.python) traits.merge(traits_of(phrase));
  return traits;
}

}  // namespace viewfuzz
