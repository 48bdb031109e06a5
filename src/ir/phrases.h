// What follows from the Python in a program: its trees of forms, its variables and its traits.
#pragma once

#include <algorithm>

#include "ir/forms.h"
#include "ir/program.h"

namespace viewfuzz {

// One form of a phrase. Those in its holes follow it, up to `end`.
struct Node {
  const Form* form = nullptr;
  std::size_t end = 0;
};

// One for each of the phrase's forms. Throws InvalidProgram unless they make one statement or
// block.
std::vector<Node> nodes_of(const Phrase& phrase);

// The phrase with other forms in place of one node and all that is in its holes.
Phrase with_node_replaced(Phrase phrase, std::size_t node, std::span<const std::string> forms);

// The fewest and plainest forms that make up this type.
std::vector<std::string> simplest_forms(std::string_view type);

// Those of its phrases, and the modes of its calls.
std::vector<const Form*> forms_in(const Program& program);

inline bool any_form(const Program& program, bool Form::*flag) {
  return std::ranges::any_of(forms_in(program), [&](const Form* form) { return form->*flag; });
}

// Whether it has a phrase, a mode, or a constant that is passed as an argument.
bool has_python(const Program& program);

// The name by which a form reads it: "Config" for "Config.scale".
std::string first_word(const Variable& variable);

// All that its Python names, directly or not, in the order of the tables.
struct Needed {
  std::vector<const Variable*> variables;
  std::vector<const Helper*> helpers;
};
Needed needed_by(const Program& program);

// Whether an input or a variable requires grad.
bool has_gradients(const Program& program);

// What a call gives a variable.
const std::string& value_in(const Call& call, const Variable& variable);
void set_value(Call& call, const Variable& variable, std::string_view value);

// The forms that are not plain, as in "list.insert(int, int)", or else the variables that it reads.
Words traits_of(const Phrase& phrase);
bool is_trait_of_a_form(const std::string& trait);

// Those of all its phrases.
Words python_traits_of(const Program& program);

}  // namespace viewfuzz
