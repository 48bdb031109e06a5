#include "generators/form_words.h"

#include <regex>

#include "base/text.h"
#include "ir/phrases.h"

namespace viewfuzz {
namespace {

Words words_of_text(const std::string& text) {
  static const std::regex word("[A-Za-z]{3,}");
  return {std::sregex_token_iterator(text.begin(), text.end(), word), {}};
}

// "insert" for "$list.insert($int, $int)".
Words all_words_of(const Form& form) {
  static const std::regex hole(R"(\$\w+)");
  std::string text = form.name + ' ' + std::regex_replace(form.text, hole, "");
  // A guard is named after what it watches, such as `__kwdefaults__`, and Dynamo's code for a
  // builtin after that, which may stand in a helper or a value.
  for (const Variable& variable : variables()) {
    if (form.words.contains(first_word(variable)))
      text += cat(' ', variable.name, ' ', join(variable.values, " "));
  }
  for (const Helper& helper : helpers()) {
    if (form.words.contains(helper.name)) text += cat(' ', helper.text);
  }
  return words_of_text(text);
}

template <typename Part>
std::map<Part, double> named_among(const std::map<Part, Words>& parts, const Words& words) {
  std::map<std::string, std::vector<Part>> by_word;
  for (const auto& [part, its_words] : parts) {
    for (const std::string& word : its_words) {
      if (words.contains(word)) by_word[word].push_back(part);
    }
  }
  std::map<Part, double> weights;
  for (const auto& [word, named] : by_word) {
    for (const Part part : named) weights[part] += 1 / static_cast<double>(named.size());
  }
  return weights;
}

}  // namespace

PythonFavours named_by(const Words& words) {
  std::map<const Form*, Words> forms;
  for (const Form* form : all_forms()) forms[form] = all_words_of(*form);
  std::map<const std::string*, Words> values;
  for (const Variable& variable : variables()) {
    for (const std::string& value : variable.values) values[&value] = words_of_text(value);
  }
  return {named_among(forms, words), named_among(values, words)};
}

}  // namespace viewfuzz
