#include "generators/arguments.h"

#include <algorithm>
#include <limits>

#include "ops/op_table.h"

namespace viewfuzz {
namespace {

void nudge_list(Random& random, Shape& list) {
  if (random.chance(0.3)) {
    list.resize(list.size() > 1 && random.chance(0.4) ? list.size() - 1 : list.size() + 1,
                random.between(-1, 2));
    return;
  }
  std::int64_t& one = random.element_of(list);
  std::int64_t& other = random.element_of(list);
  if (&one == &other || random.chance(0.3)) {
    one += random.one_of({-1, 1});
  } else if (one != other && random.chance(0.5)) {
    std::swap(one, other);
  } else {
    ++one;
    --other;
  }
}

void nudge(Random& random, Arg& arg) {
  if (auto* list = std::get_if<Shape>(&arg)) {
    nudge_list(random, *list);
  } else if (auto* number = std::get_if<std::int64_t>(&arg);
             number != nullptr && random.chance(0.4)) {
    *number = random.one_of<std::int64_t>({0, 1, -1, -*number});
  } else if (auto* real = std::get_if<double>(&arg); real != nullptr && random.chance(0.6)) {
    *real = random.one_of({0.0, 1.0, -1.0, 0.5, *real + 1, *real - 1});
  } else if (std::holds_alternative<DType>(arg)) {
    arg = random.element_of(all_dtypes()).dtype;
  } else {
    arg = nearby_constant(random, arg);
  }
}

bool has_neighbours(const Arg& arg) {
  // These bounds keep the arithmetic on it from overflowing.
  const auto is_moderate = [](std::int64_t number) {
    return number > std::numeric_limits<std::int64_t>::min() &&
           number < std::numeric_limits<std::int64_t>::max();
  };
  if (const auto* list = std::get_if<Shape>(&arg))
    return !list->empty() && std::ranges::all_of(*list, is_moderate);
  if (const auto* number = std::get_if<std::int64_t>(&arg)) return is_moderate(*number);
  return std::holds_alternative<double>(arg) || std::holds_alternative<bool>(arg) ||
         std::holds_alternative<DType>(arg);
}

}  // namespace

Arg draw_argument(Draw& draw, const Parameter& parameter, const Operand& x) {
  switch (parameter.type) {
    case ArgType::tensor:
    case ArgType::tensor_or_int_list:
      return draw.broadcastable(x, is_any);
    case ArgType::tensor_list:
      return std::vector<Ref>{draw.broadcastable(x, is_any)};
    case ArgType::tensor_or_scalar:
      return draw.tensor_or_scalar(x, is_any);
    case ArgType::scalar:
      return draw.scalar(x.dtype);
    case ArgType::integer:
      return draw.between(0, 3);
    case ArgType::int_list:
      return Shape{draw.between(1, 3)};
    case ArgType::dim:
      return draw.dim(x);
    case ArgType::dim_list:
      return Shape{draw.dim(x)};
    case ArgType::floating:
      return draw.one_of({0.25, 0.5, 1.0, 2.0});
    case ArgType::boolean:
      return parameter.default_value ? *parameter.default_value != Arg{true} : draw.chance(0.5);
    case ArgType::dtype:
      return draw.dtype(is_any);
    case ArgType::reduction:
      return draw.between(0, 2);
    case ArgType::float_list:
      return std::vector<double>(std::max<std::int64_t>(rank(x) - 2, 1), 2.0);
    case ArgType::text:
      break;
  }
  throw NoFit{};
}

bool has_optional_argument(const Op& op) {
  const Parameters& parameters = op_info(op).parameters;
  return parameters.required() < parameters.size();
}

void toggle_an_optional_argument(Draw& draw, Op& op) {
  const std::vector<Ref> tensors = operands(op);
  if (!has_optional_argument(op) || tensors.empty()) throw NoFit{};
  const Parameters& parameters = op_info(op).parameters;
  const Parameter& parameter = parameters[draw.between(
      static_cast<std::int64_t>(parameters.required()), std::ssize(parameters) - 1)];
  const std::optional<Arg>& default_value = parameter.default_value;
  if (default_value && argument_of(op, parameter.name) != *default_value) {
    set_argument(op, parameter.name, *default_value);
    return;
  }
  const Operand x{tensors.front(), draw.layout(tensors.front())};
  set_argument(op, parameter.name, draw_argument(draw, parameter, x));
}

Op propose_varied(Draw& draw, Random& random, const OpInfo& entry) {
  Op op{entry.schema, entry.propose(draw)};
  const std::vector<Ref> tensors = operands(op);
  if (tensors.empty()) return op;
  const std::int64_t dims = rank(draw.layout(tensors.front()));
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    auto* dim = std::get_if<std::int64_t>(&op.args[i]);
    if (dim != nullptr && entry.parameters.at(i).type == ArgType::dim && *dim >= 0 &&
        random.chance(0.12))
      *dim -= dims;
  }
  if (has_optional_argument(op) && random.chance(0.15)) toggle_an_optional_argument(draw, op);
  if (random.chance(0.05)) nudge_an_argument(random, op);
  return op;
}

Arg nearby_constant(Random& random, const Arg& arg) {
  if (const auto* number = std::get_if<std::int64_t>(&arg)) {
    return random.chance(0.15) ? Arg{static_cast<double>(*number)}
                               : Arg{*number + random.one_of({-1, 1})};
  }
  if (const auto* number = std::get_if<double>(&arg))
    return random.chance(0.5) ? -*number : *number * 2;
  if (const auto* flag = std::get_if<bool>(&arg)) return !*flag;
  if (const auto* dtype = std::get_if<DType>(&arg)) {
    const DTypeInfo& other = random.element_of(all_dtypes());
    return other.size == size_of(*dtype) && !is_storage_only(other.dtype) ? other.dtype : *dtype;
  }
  return arg;
}

void nudge_an_argument(Random& random, Op& op) {
  std::vector<Arg*> constants;
  for (Arg& arg : op.args) {
    if (has_neighbours(arg)) constants.push_back(&arg);
  }
  if (!constants.empty()) nudge(random, *random.element_of(constants));
}

}  // namespace viewfuzz
