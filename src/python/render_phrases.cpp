#include "python/render_phrases.h"

#include <regex>
#include <utility>

#include "ir/phrases.h"
#include "python/render.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kAboveTheProgram = "\n---\n";

// Whether an expression needs no brackets inside another.
bool is_atom(std::string_view text) {
  int depth = 0;
  for (const char c : text) {
    if (std::string_view("([{").find(c) != std::string::npos) ++depth;
    if (std::string_view(")]}").find(c) != std::string::npos) --depth;
    if (c == ' ' && depth == 0) return false;
  }
  return std::string_view("-+~").find(text.front()) == std::string::npos;
}

bool is_bare_tuple(const Form& form) { return form.text.starts_with("$any, "); }

bool needs_brackets(const Form& form, std::string_view text, std::string_view before,
                    std::string_view after) {
  if (std::isdigit(static_cast<unsigned char>(text.front())) != 0 && after.starts_with('.'))
    return true;
  const bool opens = before.ends_with('(') || before.ends_with('[') || before.ends_with(", ") ||
                     before.ends_with(" = ") || before.empty();
  const bool closes =
      after.empty() || std::string_view("),]\n").find(after[0]) != std::string::npos;
  return is_bare_tuple(form) || (!is_atom(text) && !(opens && closes));
}

// What stands for $body, $params and $results.
using Placeholders = std::map<std::string_view, std::string>;

class PhraseWriter {
 public:
  PhraseWriter(const Program& program, std::vector<OpLines> ops, std::vector<std::string> outputs)
      : phrases_(program.python), ops_(std::move(ops)), outputs_(std::move(outputs)) {}

  std::string helpers;

  // The ops up to `end`, and the phrases among them.
  std::string lines_until(std::size_t end, bool is_outermost) {
    std::string text;
    while (true) {
      if (phrase_ < phrases_.size() &&
          (op_ < end ? phrases_[phrase_].first <= op_ : is_outermost)) {
        text += spell(phrases_[phrase_++], end);
      } else if (op_ < end) {
        text += ops_[op_++].text;
      } else {
        return text;
      }
    }
  }

 private:
  std::string spell(const Phrase& phrase, std::size_t outer_end) {
    const std::vector<Node> nodes = nodes_of(phrase);
    if (phrase.ops == 0) return filled(nodes, 0, {}) + '\n';
    const std::size_t first = op_;
    const std::size_t first_phrase = phrase_ - (nodes.front().form->needs_pure ? 0 : 1);
    std::string body = lines_until(std::min(first + phrase.ops, outer_end), false);
    std::string results = results_of(first);
    if (results.empty()) {
      results = "_";
      body += "_ = None\n";
    }
    body.pop_back();
    std::string text = filled(
        nodes, 0,
        {{"$body", body}, {"$params", params_of(first, first_phrase)}, {"$results", results}});
    if (const std::size_t at = text.find(kAboveTheProgram); at != std::string::npos) {
      helpers += text.substr(0, at) + "\n\n\n";
      text.erase(0, at + kAboveTheProgram.size());
    }
    return text + '\n';
  }

  std::string filled(const std::vector<Node>& nodes, std::size_t index,
                     const Placeholders& placeholders) {
    const Form& form = *nodes[index].form;
    const std::string id = form.text.find("$id") == std::string::npos ? "" : cat(ids_++);
    const std::vector<std::string_view> pieces = pieces_of(form.text);
    std::string text;
    std::size_t child = index + 1;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      std::string part(pieces[i]);
      if (part == "$id") {
        part = id;
      } else if (placeholders.contains(pieces[i])) {
        part = placeholders.at(pieces[i]);
      } else if (part.starts_with('$')) {
        const Form& inner = *nodes[child].form;
        part = filled(nodes, std::exchange(child, nodes[child].end), {});
        if (inner.type != kStatement &&
            needs_brackets(inner, part, text, i + 1 < pieces.size() ? pieces[i + 1] : ""))
          part = cat('(', part, ')');
      }
      if (pieces[i] == "$body" || pieces[i] == "$statement") {
        const std::size_t column = text.size() - (text.rfind('\n') + 1);
        part = indent(part, std::string(column, ' ')).substr(column);
        part.pop_back();
      }
      text += part;
    }
    return text;
  }

  // What the ops and phrases that were just spelled take from outside.
  std::string params_of(std::size_t first, std::size_t first_phrase) const {
    std::vector<std::string> names;
    Words known;
    for (std::size_t i = first; i < op_; ++i) {
      for (const std::string& name : ops_[i].reads) {
        if (known.insert(name).second) names.push_back(name);
      }
      known.insert(ops_[i].defines);
    }
    const Program inside{.python = {phrases_.begin() + first_phrase, phrases_.begin() + phrase_}};
    for (const std::string& name : python_parameters(inside)) names.push_back(name);
    return join(names, ", ");
  }

  std::string results_of(std::size_t first) const {
    Words later(outputs_.begin(), outputs_.end());
    for (std::size_t i = op_; i < ops_.size(); ++i)
      later.insert(ops_[i].reads.begin(), ops_[i].reads.end());
    std::vector<std::string> names;
    for (std::size_t i = first; i < op_; ++i) {
      if (later.contains(ops_[i].defines)) names.push_back(ops_[i].defines);
    }
    return join(names, ", ");
  }

  const std::vector<Phrase>& phrases_;
  std::vector<OpLines> ops_;
  std::vector<std::string> outputs_;
  std::size_t phrase_ = 0;
  std::size_t op_ = 0;
  int ids_ = 0;
};

// Each function of a program that assigns to a global variable declares it.
std::string with_globals_declared(const Program& program, std::string text) {
  static const std::regex function(R"(( *)def .*)");
  for (const std::string& name : python_globals(program)) {
    const auto assigns = [&](std::string_view sign) {
      return text.find(cat("    ", name, sign)) != std::string::npos;
    };
    if (!assigns(" = ") && !assigns(" += ")) continue;
    text = std::regex_replace(text, function, cat("$&\n$1    global ", name));
  }
  return text;
}

std::string spell_number_argument(const Arg& arg) {
  if (const auto* truth = std::get_if<bool>(&arg)) return *truth ? "True" : "False";
  if (const auto* whole = std::get_if<std::int64_t>(&arg)) return cat(*whole);
  return python_number(std::get<double>(arg), DType::float64);
}

}  // namespace

std::string render_with_phrases(const Program& program, const std::string& first_line,
                                std::vector<OpLines> ops, const std::vector<std::string>& outputs) {
  PhraseWriter writer(program, std::move(ops), outputs);
  std::string body = writer.lines_until(program.ops.size(), true);
  if (!outputs.empty()) body += cat("return ", join(outputs, ", "), '\n');
  return with_globals_declared(program, writer.helpers + first_line + indent(body, "    "));
}

std::string render_definitions(const Program& program) {
  std::string imports;
  std::string rest;
  for (const Helper* helper : needed_by(program).helpers) {
    const bool is_import = helper->text.find('\n') == std::string::npos &&
                           helper->text.find("import ") != std::string::npos;
    (is_import ? imports : rest) += cat(helper->text, is_import ? "\n" : "\n\n\n");
  }
  if (const std::vector<std::string> names = python_globals(program); !names.empty())
    rest += cat(join(names, " = "), " = None  # set for each call\n\n\n");
  return imports + (imports.empty() ? "" : "\n\n") + rest;
}

std::vector<std::string> python_globals(const Program& program) {
  std::vector<std::string> names;
  for (const Variable* variable : needed_by(program).variables) {
    if (!variable->is_argument && variable->name.find('.') == std::string::npos)
      names.push_back(variable->name);
  }
  return names;
}

std::vector<std::string> python_parameters(const Program& program) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    if (program.ops[i].passed) names.push_back(passed_name(i));
  }
  for (const Variable* variable : needed_by(program).variables) {
    if (variable->is_argument) names.push_back(variable->name);
  }
  return names;
}

std::string passed_name(std::size_t op) { return cat('c', op); }

std::vector<std::string> python_assignments(const Program& program, std::size_t call) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < program.ops.size(); ++i) {
    const Op& op = program.ops[i];
    if (!op.passed) continue;
    const Arg& arg =
        program.calls[call].passes_others ? op.passed->arg : op.args[op.passed->position];
    lines.push_back(cat(passed_name(i), " = ", spell_number_argument(arg)));
  }
  for (const Variable* variable : needed_by(program).variables) {
    const std::string& value = value_in(program.calls[call], *variable);
    if (value != kKept || call == 0)
      lines.push_back(cat(variable->name, " = ", value == kKept ? variable->values[0] : value));
  }
  return lines;
}

}  // namespace viewfuzz
