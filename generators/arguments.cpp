#include "generators/arguments.h"

#include "ops/op_table.h"

namespace viewfuzz {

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

}  // namespace viewfuzz
