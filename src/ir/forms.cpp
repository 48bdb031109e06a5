#include "ir/forms.h"

#include <algorithm>
#include <array>
#include <map>
#include <regex>

#include "base/text.h"

namespace viewfuzz {

std::map<std::string, std::string> form_files();  // from CMake's embed_files()

namespace {

constexpr std::array<std::string_view, 4> kPlaceholders{"$id", "$body", "$params", "$results"};

struct Section {
  std::string kind;
  std::string name;
  Words flags;
  std::vector<std::string> lines;
};

struct Grammar {
  std::map<std::string, std::vector<Form>, std::less<>> forms;
  std::vector<Variable> variables;
  std::vector<Helper> helpers;
};

std::vector<Section> sections_in(const std::string& file) {
  static const std::regex heading(R"re(== (\w+) ?"?([^":]*)"?:?(.*))re");
  std::vector<Section> sections;
  for (const std::string& line : split_lines(file)) {
    if (std::smatch found; std::regex_match(line, found, heading)) {
      sections.push_back({found[1], found[2], words_in(found.str(3))});
    } else if (!sections.empty() && !line.starts_with('#')) {
      sections.back().lines.push_back(line);
    }
  }
  for (Section& section : sections) {
    while (section.lines.back().empty()) section.lines.pop_back();
  }
  return sections;
}

Form make_form(const Section& section, const std::string& text) {
  static const std::map<std::string, double> weights{
      {"rare", 0.25}, {"often", 4}, {"mostly", 20}, {"always", 60}};
  static const std::map<std::string, bool Form::*> flags{
      {"plain", &Form::is_plain},        {"raises", &Form::raises},
      {"catches", &Form::catches},       {"random", &Form::is_random},
      {"seeded", &Form::is_seeded},      {"forward", &Form::needs_forward},
      {"floats", &Form::needs_floats},   {"pure", &Form::needs_pure},
      {"transforms", &Form::transforms}, {"inference", &Form::is_inference},
      {"fresh", &Form::needs_fresh},     {"lowered", &Form::is_lowered}};
  Form form{section.kind, section.name.empty() ? text : section.name, text, {}, words_in(text)};
  for (const std::string_view piece : pieces_of(text)) {
    if (piece.starts_with('$') && std::ranges::count(kPlaceholders, piece) == 0)
      form.holes.emplace_back(piece.substr(1));
  }
  for (const std::string& flag : section.flags) {
    if (weights.contains(flag)) {
      form.weight = weights.at(flag);
    } else {
      form.*flags.at(flag) = true;
    }
  }
  return form;
}

Grammar read_grammar() {
  Grammar grammar;
  for (const auto& [file, text] : form_files()) {
    for (const Section& section : sections_in(text)) {
      const std::string whole = join(section.lines, "\n");
      if (section.kind == "define") {
        grammar.helpers.push_back({section.name, whole, words_in(whole)});
      } else if (section.kind == "argument" || section.kind == "global") {
        grammar.variables.push_back({section.name, section.kind == "argument",
                                     section.flags.contains("grad"), section.lines});
      } else {
        for (const std::string& one : section.name.empty() ? section.lines : std::vector{whole})
          grammar.forms[section.kind].push_back(make_form(section, one));
      }
    }
  }
  for (auto& [type, forms] : grammar.forms) {
    std::ranges::stable_sort(forms, {}, [](const Form& form) {
      return std::tuple(!form.is_plain, form.holes.size(), -form.weight);
    });
  }
  return grammar;
}

const Grammar& grammar() {
  static const Grammar all = read_grammar();
  return all;
}

}  // namespace

std::span<const Form> forms_of(std::string_view type) {
  const auto found = grammar().forms.find(type);
  return found == grammar().forms.end() ? std::span<const Form>{} : found->second;
}

const Form* find_form(std::string_view type, std::string_view name) {
  const std::span<const Form> forms = forms_of(type);
  const auto found = std::ranges::find(forms, name, &Form::name);
  return found == forms.end() ? nullptr : &*found;
}

std::vector<const Form*> all_forms() {
  std::vector<const Form*> all;
  for (const std::string& type : form_types()) {
    for (const Form& form : forms_of(type)) all.push_back(&form);
  }
  return all;
}

std::vector<std::string> form_types() {
  std::vector<std::string> types;
  for (const auto& [type, forms] : grammar().forms) types.push_back(type);
  return types;
}

std::span<const Variable> variables() { return grammar().variables; }
std::span<const Helper> helpers() { return grammar().helpers; }

Words words_in(std::string_view text) {
  const auto is_letter = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  Words words;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && is_letter(text[end]);) ++end;
    const char before = start > 0 ? text[start - 1] : ' ';
    const std::string_view after = text.substr(end);
    if (end > start && before != '.' && before != '$' && !after.starts_with('=') &&
        !after.starts_with('"') && !after.starts_with('$'))
      words.emplace(text.substr(start, end - start));
  }
  return words;
}

std::vector<std::string_view> pieces_of(std::string_view text) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end =
        text[0] == '$' ? text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1) : text.find('$');
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

}  // namespace viewfuzz
