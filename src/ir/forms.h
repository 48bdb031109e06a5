// The Python that a program may have around its ops, as a grammar. A program names forms from this
// table and never holds source, so one from a stranger can do nothing but what is listed here.
// Program files name forms by their text, so none may be changed or removed.
//
// The files in forms/ have sections, each under a line that starts with "==":
//
//   == int: plain, often          each line is a form of this type, with these flags
//   == statement "name": raises   all of the lines are one form
//   == define NAME                what a form that names NAME needs above the program
//   == argument NAME              a variable, with a line for each value; so is "global NAME"
//
// In a form, $int is a hole for a form of that type, and $id makes a name unique. A block's $body
// is the ops that it spells, $params what those read, and $results what later ops need of them.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

namespace viewfuzz {

inline constexpr std::string_view kStatement = "statement";
inline constexpr std::string_view kBlock = "block";
inline constexpr std::string_view kMode = "mode";

// As a call's value for a variable: it stays as the call before left it.
inline constexpr std::string_view kKept = "kept";

using Words = std::set<std::string>;

struct Form {
  std::string type;
  std::string name;  // the text, unless that has several lines
  std::string text;
  std::vector<std::string> holes;  // their types
  Words words;                     // the names in the text
  double weight = 1;               // by the flags rare, often, mostly and always

  bool is_plain = false;    // it only carries values, so it says nothing about a bug
  bool raises = false;      // for some values
  bool catches = false;     // what the forms in its holes raise
  bool is_random = false;   // it draws numbers, and its result does not depend on them
  bool is_seeded = false;   // its result does
  bool transforms = false;  // with torch.func, which gives zeros under inference_mode
  bool is_lowered = false;  // by code of Inductor's that no op in the table reaches
  bool is_inference = false;
  bool needs_forward = false;  // the ops have no backward pass
  bool needs_floats = false;   // neither autocast nor the default dtype changes the ops
  bool needs_pure = false;     // no op writes, and the body has nothing but ops
  bool needs_fresh = false;    // each op of the body computes a new tensor
};

struct Variable {
  std::string name;  // perhaps an attribute: "Config.scale"
  bool is_argument = false;
  bool has_gradients = false;
  std::vector<std::string> values;  // the first is the usual one
};

struct Helper {
  std::string name;
  std::string text;
  Words words;
};

// The simplest come first. Empty for an unknown type.
std::span<const Form> forms_of(std::string_view type);
const Form* find_form(std::string_view type, std::string_view name);
std::vector<std::string> form_types();
std::vector<const Form*> all_forms();

std::span<const Variable> variables();
std::span<const Helper> helpers();

// The names that a piece of Python looks up: neither attributes nor keyword arguments.
Words words_in(std::string_view text);

// The text, cut so that each "$word" is a piece of its own.
std::vector<std::string_view> pieces_of(std::string_view text);

}  // namespace viewfuzz
