#include "campaign/form_credit.h"

#include "ir/phrases.h"

namespace viewfuzz {
namespace {

// A form, or a value of a variable with the forms that read that.
struct PythonPart {
  const std::string* value = nullptr;
  std::vector<const Form*> forms;
};

struct PythonParts {
  std::vector<PythonPart> all;
  std::map<const Form*, Credit::Part> of_forms;
  std::map<const std::string*, Credit::Part> of_values;

  PythonParts() {
    for (const Form* form : all_forms()) {
      of_forms[form] = all.size();
      all.push_back({nullptr, {form}});
    }
    for (const Variable& variable : variables()) {
      if (variable.values.size() == 1) continue;
      const std::string word = first_word(variable);
      std::vector<const Form*> readers = all_forms();
      std::erase_if(readers, [&](const Form* form) { return !form->words.contains(word); });
      for (const std::string& value : variable.values) {
        of_values[&value] = all.size();
        all.push_back({&value, readers});
      }
    }
  }
};

const PythonParts& python_parts() {
  static const PythonParts parts;
  return parts;
}

std::vector<double> naming_of_parts(const Words& words) {
  PythonFavours named = named_by(words);
  std::vector<double> naming;
  for (const auto& [value, forms] : python_parts().all)
    naming.push_back(value != nullptr ? named.values[value] : named.forms[forms.front()]);
  return naming;
}

}  // namespace

FormCredit::FormCredit(const Words& words) : credit_(naming_of_parts(words)) {}

void FormCredit::learn(const Program& program, double seconds, bool reaches,
                       std::optional<bool> differs) {
  std::set<Credit::Part> parts;
  for (const Form* form : forms_in(program)) parts.insert(python_parts().of_forms.at(form));
  for (const Variable* variable : needed_by(program).variables) {
    const auto value = std::ranges::find(variable->values, value_in(program.calls[0], *variable));
    if (value != variable->values.end() && variable->values.size() > 1)
      parts.insert(python_parts().of_values.at(&*value));
  }
  credit_.learn(parts, seconds, reaches, differs);
}

PythonFavours FormCredit::favours() const {
  PythonFavours favours;
  const std::vector<Credit::Favour> of_parts = credit_.favours();
  for (Credit::Part part = 0; part < of_parts.size(); ++part) {
    const auto& [value, forms] = python_parts().all[part];
    if (value != nullptr) favours.values[value] = of_parts[part].sureness;
    for (const Form* form : forms)
      favours.forms[form] += of_parts[part].weight / static_cast<double>(forms.size());
  }
  return favours;
}

}  // namespace viewfuzz
