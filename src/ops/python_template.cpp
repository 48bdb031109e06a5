#include "ops/python_template.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace viewfuzz {
namespace {

using PieceKind = TemplatePiece::Kind;

TemplatePiece parse_field(std::string_view field) {
  if (field == "pick") return {PieceKind::pick};
  if (field == "slice") return {PieceKind::slice, "", 1, 4};
  if (field == "select") return {PieceKind::select, "", 1, 2};
  if (field == "index") return {PieceKind::index, "", 1, 2};

  TemplatePiece piece{.kind = PieceKind::argument, .count = 1};
  std::string_view digits = field;
  if (const std::size_t equals = field.find('='); equals != std::string_view::npos) {
    piece.kind = PieceKind::optional;
    piece.text = field.substr(0, equals);
    digits.remove_prefix(equals + 1);
  } else if (field.ends_with(',')) {
    piece.kind = PieceKind::tuple;
    digits.remove_suffix(1);
  } else if (field.starts_with('[') && field.ends_with(']')) {
    piece.kind = PieceKind::list;
    digits = field.substr(1, field.size() - 2);
  }
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, piece.position);
  if (stop != end || error != std::errc{})
    throw std::logic_error(cat("a Python template has no field {", field, '}'));
  return piece;
}

// The positions of the parameters that no field shows.
std::vector<std::size_t> not_shown(std::string_view python, const Parameters& parameters) {
  std::vector<std::size_t> positions;
  const std::vector<TemplatePiece> pieces = parse_template(python);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto shows_it = [=](const TemplatePiece& piece) {
      return i >= piece.position && i < piece.position + piece.count;
    };
    if (std::none_of(pieces.begin(), pieces.end(), shows_it)) positions.push_back(i);
  }
  return positions;
}

}  // namespace

std::vector<TemplatePiece> parse_template(std::string_view python) {
  std::vector<TemplatePiece> pieces;
  while (!python.empty()) {
    const std::size_t open = std::min(python.find('{'), python.size());
    if (open > 0) pieces.push_back({PieceKind::text, python.substr(0, open)});
    if (open == python.size()) break;
    const std::size_t close = python.find('}', open);
    if (close == std::string_view::npos)
      throw std::logic_error(cat("a Python template lacks a closing brace: ", python));
    pieces.push_back(parse_field(python.substr(open + 1, close - open - 1)));
    python.remove_prefix(close + 1);
  }
  return pieces;
}

std::string expand_template(std::string_view python, const Parameters& parameters) {
  constexpr std::string_view ellipsis = "...";
  const std::size_t at = python.find(ellipsis);
  if (at == std::string_view::npos) return std::string(python);
  std::string text(python.substr(0, at));
  if (text.ends_with(", ")) text.resize(text.size() - 2);

  // A method whose only argument is a list takes its items one by one, as in x.view(4).
  const bool takes_varargs = text.starts_with("{0}.") && parameters.size() == 2;
  for (const std::size_t i : not_shown(python, parameters)) {
    const Parameter& parameter = parameters[i];
    if (parameter.default_value) {
      text += cat('{', parameter.name, '=', i, '}');
      continue;
    }
    const bool is_list = parameter.type == ArgType::int_list || parameter.type == ArgType::dim_list;
    const bool may_be_bare =
        parameter.accepts_bare_item || (takes_varargs && !parameter.is_keyword_only);
    text +=
        cat(text.ends_with('(') ? "" : ", ", parameter.is_keyword_only ? parameter.name + '=' : "",
            '{', i, is_list && !may_be_bare ? ",}" : "}");
  }
  return cat(text, python.substr(at + ellipsis.size()));
}

void check_template(std::string_view python, const Parameters& parameters) {
  const auto mismatch = [&](const auto&... why) {
    return std::logic_error(cat("the Python template ", python, ' ', why...));
  };
  std::string_view before;
  for (const TemplatePiece& piece : parse_template(python)) {
    for (std::size_t i = piece.position; i < piece.position + piece.count; ++i) {
      if (i >= parameters.size()) throw mismatch("shows argument ", i, ", which is not declared");
      const Parameter& parameter = parameters[i];
      const bool is_optional = piece.kind == PieceKind::optional;
      if (is_optional != parameter.default_value.has_value())
        throw mismatch("must show `", parameter.name, is_optional ? "` always" : "` as optional");
      if (is_optional ? piece.text != parameter.name
                      : parameter.is_keyword_only && !before.ends_with(parameter.name + '='))
        throw mismatch("must pass `", parameter.name, "` by that keyword");
    }
    before = piece.text;
  }
  if (const std::vector<std::size_t> missing = not_shown(python, parameters); !missing.empty())
    throw mismatch("does not show `", parameters[missing.front()].name, '`');
}

}  // namespace viewfuzz
