#include "generators/form_words.h"

#include <regex>

#include "base/text.h"

namespace viewfuzz {
namespace {

// "insert" for "$list.insert($int, $int)".
Words all_words_of(const Form& form) {
  static const std::regex word("[A-Za-z]{3,}");
  static const std::regex hole(R"(\$\w+)");
  std::string text = form.name + ' ' + std::regex_replace(form.text, hole, "");
  // A guard is named after what it watches, such as `__kwdefaults__`, and Dynamo's code for a
  // builtin after that, which may stand in a helper or a value.
  for (const Variable& variable : variables()) {
    if (form.words.contains(variable.name.substr(0, variable.name.find('.'))))
      text += cat(' ', variable.name, ' ', join(variable.values, " "));
  }
  for (const Helper& helper : helpers()) {
    if (form.words.contains(helper.name)) text += cat(' ', helper.text);
  }
  return {std::sregex_token_iterator(text.begin(), text.end(), word), {}};
}

}  // namespace

FormWeights forms_named_by(const Words& words) {
  std::map<std::string, std::vector<const Form*>> by_word;
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) {
      for (const std::string& word : all_words_of(form)) {
        if (words.contains(word)) by_word[word].push_back(&form);
      }
    }
  }
  FormWeights weights;
  for (const auto& [word, forms] : by_word) {
    for (const Form* form : forms) weights[form] += 1 / static_cast<double>(forms.size());
  }
  return weights;
}

}  // namespace viewfuzz
