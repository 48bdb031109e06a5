#include "ops/parameters.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"

namespace viewfuzz {
namespace {

template <typename... Alternatives>
bool holds_one_of(const Arg& arg) {
  return (std::holds_alternative<Alternatives>(arg) || ...);
}

template <typename... Others>
bool holds_scalar_or(const Arg& arg) {
  return holds_one_of<bool, std::int64_t, double, std::complex<double>, Size, Others...>(arg);
}

bool names_a_reduction(const Arg& arg) {
  const auto* number = std::get_if<std::int64_t>(&arg);
  return number != nullptr && *number >= 0 && *number < std::ssize(kReductionNames);
}

struct TypeInfo {
  ArgType type;
  std::string_view declared_as;
  std::string_view in_words;
  bool (*holds)(const Arg&);
};

constexpr std::array<TypeInfo, 15> kTypes{{
    {ArgType::tensor, "Tensor", "a tensor", holds_one_of<Ref>},
    {ArgType::tensor_list, "Tensor[]", "a list of tensors", holds_one_of<std::vector<Ref>>},
    {ArgType::tensor_or_scalar, "Tensor|Scalar", "a tensor or a number", holds_scalar_or<Ref>},
    {ArgType::tensor_or_int_list, "Tensor|int[]", "a tensor or a list of integers",
     holds_one_of<Ref, Shape>},
    {ArgType::scalar, "Scalar", "a number", holds_scalar_or<>},
    {ArgType::integer, "int", "an integer", holds_one_of<std::int64_t, Size>},
    {ArgType::int_list, "int[]", "a list of integers", holds_one_of<Shape, Sizes>},
    {ArgType::dim, "Dim", "a constant integer", holds_one_of<std::int64_t>},
    {ArgType::dim_list, "Dim[]", "a list of constant integers", holds_one_of<Shape>},
    {ArgType::floating, "float", "a float", holds_one_of<double>},
    {ArgType::float_list, "float[]", "a list of floats", holds_one_of<std::vector<double>>},
    {ArgType::reduction, "Reduction", "0, 1 or 2", names_a_reduction},
    {ArgType::boolean, "bool", "a bool", holds_one_of<bool>},
    {ArgType::text, "str", "a string", holds_one_of<std::string>},
    {ArgType::dtype, "ScalarType", "a dtype", holds_one_of<DType>},
}};

const TypeInfo& type_info(ArgType type) {
  return *std::find_if(kTypes.begin(), kTypes.end(),
                       [=](const TypeInfo& entry) { return entry.type == type; });
}

// In the order of Arg's alternatives.
constexpr std::array kArgInWords{"None",
                                 "a tensor",
                                 "a list of tensors",
                                 "a bool",
                                 "an integer",
                                 "a float",
                                 "a complex number",
                                 "a list of integers",
                                 "a dtype",
                                 "a string",
                                 "a tensor's size",
                                 "a list of tensors' sizes",
                                 "a list of index tensors",
                                 "a list of floats"};
static_assert(kArgInWords.size() == std::variant_size_v<Arg>);

// Splits at each ", " that is outside square brackets.
std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[') ++depth;
    if (text[at] == ']') --depth;
    if (depth > 0 || text.substr(at, 2) != ", ") continue;
    items.push_back(text.substr(start, at - start));
    start = at + 2;
  }
  if (!text.empty()) items.push_back(text.substr(start));
  return items;
}

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return stop == end && error == std::errc{} ? std::optional(number) : std::nullopt;
}

// None, True, False, 2, 1e-5, 'mean' or [0, 1].
std::optional<Arg> parse_literal(std::string_view text) {
  if (text == "None") return Arg{None{}};
  if (text == "True" || text == "False") return Arg{text == "True"};
  if (const auto whole = parse_number<std::int64_t>(text)) return Arg{*whole};
  if (const auto real = parse_number<double>(text)) return Arg{*real};
  if (text.size() < 2) return std::nullopt;
  const std::string_view inside = text.substr(1, text.size() - 2);
  if (text.front() == '\'' && text.back() == '\'') return Arg{std::string(inside)};
  if (text.front() != '[' || text.back() != ']') return std::nullopt;
  Shape list;
  for (const std::string_view item : split_at_commas(inside)) {
    const auto whole = parse_number<std::int64_t>(item);
    if (!whole) return std::nullopt;
    list.push_back(*whole);
  }
  return Arg{list};
}

std::logic_error malformed(std::string_view declaration, std::string_view why) {
  return std::logic_error(cat("the parameter \"", declaration, "\" ", why));
}

// "TYPE NAME" or "TYPE NAME=DEFAULT".
Parameter parse_parameter(std::string_view text) {
  const std::size_t space = text.find(' ');
  const std::size_t equals = std::min(text.find('='), text.size());
  if (space == std::string_view::npos || space + 1 >= equals)
    throw malformed(text, "needs a type and a name");
  Parameter parameter{.name = std::string(text.substr(space + 1, equals - space - 1))};

  std::string type(text.substr(0, space));
  parameter.accepts_none = type.ends_with('?');
  if (parameter.accepts_none) type.pop_back();
  const std::size_t length = type.find_first_of("123456789");
  parameter.accepts_bare_item = length != std::string::npos;
  if (parameter.accepts_bare_item) type.erase(length, 1);
  const auto* found = std::find_if(kTypes.begin(), kTypes.end(), [&](const TypeInfo& entry) {
    return entry.declared_as == type;
  });
  if (found == kTypes.end()) throw malformed(text, "has an unknown type");
  parameter.type = found->type;

  if (equals == text.size()) return parameter;
  parameter.default_value = parse_literal(text.substr(equals + 1));
  if (!parameter.default_value || !accepts(parameter, *parameter.default_value))
    throw malformed(text, "needs a default of its own type");
  return parameter;
}

}  // namespace

Parameters::Parameters(const char* declaration) {
  bool is_keyword_only = false;
  for (const std::string_view item : split_at_commas(declaration)) {
    if (item == "*") {
      is_keyword_only = true;
      continue;
    }
    Parameter parameter = parse_parameter(item);
    parameter.is_keyword_only = is_keyword_only;
    if (!parameter.default_value && required() < size())
      throw malformed(item, "needs a default, since it follows an optional one");
    if (std::any_of(begin(), end(), [&](const Parameter& p) { return p.name == parameter.name; }))
      throw malformed(item, "repeats a name");
    push_back(std::move(parameter));
  }
}

std::size_t Parameters::required() const {
  return std::count_if(begin(), end(), [](const Parameter& p) { return !p.default_value; });
}

bool accepts(const Parameter& parameter, const Arg& arg) {
  return holds_one_of<None>(arg) ? parameter.accepts_none : type_info(parameter.type).holds(arg);
}

void check_against(const Parameters& parameters, const Op& op) {
  const auto argument = [&](std::size_t i) {
    return cat(op.schema, ": argument ", i, " (", parameters[i].name, ')');
  };
  const std::size_t required = parameters.required();
  const std::size_t most = parameters.size();
  if (op.args.size() < required) throw InvalidProgram(argument(op.args.size()) + " is missing");
  if (op.args.size() > most) {
    throw InvalidProgram(cat(op.schema, ": argument ", most, " is unknown. The op takes ",
                             required < most ? cat(required, " to ") : "",
                             count_of(std::ssize(parameters), "argument"), ", not ", op.args.size(),
                             ": ", join(parameters, ", ", [](auto& p) { return p.name; })));
  }
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    if (accepts(parameters[i], op.args[i])) continue;
    throw InvalidProgram(cat(argument(i), " must be ", type_info(parameters[i].type).in_words,
                             parameters[i].accepts_none ? " or None" : "", ", not ",
                             kArgInWords.at(op.args[i].index())));
  }
}

}  // namespace viewfuzz
