// The activation functions of torch.nn.functional.
#include <algorithm>
#include <numbers>

#include "ops/models/common.h"
#include "ops/models/functions.h"

namespace viewfuzz {
namespace {

namespace iv = interval;
namespace ap = approximate;

constexpr Real kRootOfHalf = 1 / std::numbers::sqrt2_v<Real>;
constexpr Real kRootOfTwoOverPi = std::numbers::inv_sqrtpi_v<Real> / kRootOfHalf;
constexpr Real kCubicTerm = 0.044715L;
constexpr Real kSeluScale = 1.0507009873554804934L;
constexpr Real kSeluAlpha = 1.6732632423543772848L;

Approximate gelu_tanh(const Approximate& x) {
  return ap::tanh(kRootOfTwoOverPi * (x + kCubicTerm * x * ap::square(x)));
}

// The share of x that gelu lets through.
Approximate gelu_gate(const At& x) {
  return 0.5 * (1 + (x.mode == "tanh" ? gelu_tanh(x[0]) : ap::erf(x[0] * kRootOfHalf)));
}

// One kernel computes the derivative of each of these, so its steps are not rounded to 16 bits.
At in_one_kernel(At x) {
  for (Approximate& operand : x.elements) operand.dtype = x.precision;
  return x;
}

Approximate gelu_slope(const At& saved) {
  const At x = in_one_kernel(saved);
  const Approximate bell =
      x.mode == "tanh" ? (1 - ap::square(gelu_tanh(x[0]))) * (1 + 3 * kCubicTerm * ap::square(x[0]))
                       : ap::exp(-0.5 * ap::square(x[0]));
  return gelu_gate(x) + 0.5 * kRootOfTwoOverPi * x[0] * bell;
}

Approximate elu_of(const Approximate& x, const Approximate& alpha, const Approximate& rate) {
  // Kernels differ on whether they call expm1.
  return ap::where(0 < x, x, alpha * (ap::exp(x * rate) - 1));
}

// In place, the derivative comes from the result.
Approximate elu_slope(const At& x, const Approximate& alpha, const Approximate& rate,
                      const Approximate& scale) {
  const Approximate from_input = alpha * scale * rate * ap::exp(x[0] * rate);
  const Approximate from_result = rate * (x.y + alpha * scale);
  return ap::beyond(x[0], 0, scale, {iv::hull(from_input.range, from_result.range), x.dtype});
}

Approximate soft_plus(const Approximate& x) { return ap::log1p(ap::exp(x)); }

Approximate hard_gate(const Approximate& x) { return ap::min(ap::max(x + 3, 0), 6) / 6; }

Approximate mish_slope(const At& saved) {
  const Approximate x = in_one_kernel(saved)[0];
  const Approximate gate = ap::tanh(soft_plus(x));
  return gate + x * ap::sigmoid(x) * (1 - ap::square(gate));
}

// Kernels differ on whether they round a threshold to the tensor's dtype, and on NaN.
Approximate shrunk(const At& x, const Approximate& outside) {
  return x[0].range.nan ? Approximate{} : ap::where(ap::abs(x[0]) <= x[1], 0, outside);
}

Approximate shrink_slope(const At& x) { return ap::beyond(ap::abs(x[0]), x[1], 1, 0); }

Args a_positive_number(Draw& draw, const Operand& /*x*/) {
  return {draw.one_of({0.5, 0.5, 1.0, 2.0, 0.1})};
}

std::string functional(std::string_view name, std::string_view more = "") {
  return cat("torch.nn.functional.", name, "(...", more, ')');
}

Function activation(Function function, bool has_in_place = false) {
  if (function.python.empty()) function.python = functional(function.schema);
  if (has_in_place) function.in_place = functional(function.schema, ", inplace=True");
  return function;
}

std::vector<Function> smooth_activations() {
  return {
      activation({.schema = "gelu",
                  .parameters = "Tensor self, *, str approximate='none'",
                  .weight = 2,
                  .value = [](const At& x) { return x[0] * gelu_gate(x); },
                  .derivative = gelu_slope,
                  .other_args =
                      [](Draw& draw, const Operand& /*x*/) {
                        return Args{std::string(draw.chance(0.5) ? "tanh" : "none")};
                      }}),
      activation({.schema = "silu",
                  .weight = 1.5,
                  .value = [](const At& x) { return x[0] * ap::sigmoid(x[0]); },
                  .derivative =
                      [](const At& x) {
                        const Approximate gate = ap::sigmoid(x[0]);
                        return gate * (1 + x[0] * (1 - gate));
                      }},
                 true),
      activation({.schema = "mish",
                  .value = [](const At& x) { return x[0] * ap::tanh(soft_plus(x[0])); },
                  .derivative = mish_slope},
                 true),
      activation({.schema = "elu",
                  .parameters = "Tensor self, Scalar alpha=1",
                  .value = [](const At& x) { return elu_of(x[0], x[1], 1); },
                  .derivative = [](const At& x) { return elu_slope(x, x[1], 1, 1); },
                  .other_args = a_positive_number},
                 true),
      activation({.schema = "celu",
                  .parameters = "Tensor self, Scalar alpha=1.0",
                  .value = [](const At& x) { return elu_of(x[0], x[1], 1 / x[1]); },
                  .derivative =
                      [](const At& x) {
                        // The backward formula takes alpha as a float32.
                        const Approximate rate{
                            with_relative_error((1 / x[1]).range, epsilon(DType::float32)),
                            x.dtype};
                        return elu_slope(x, x[1], rate, 1);
                      },
                  .other_args = a_positive_number},
                 true),
      activation(
          {.schema = "selu",
           .value = [](const At& x) { return kSeluScale * elu_of(x[0], kSeluAlpha, 1); },
           .derivative = [](const At& x) { return elu_slope(x, kSeluAlpha, 1, kSeluScale); }},
          true),
      activation(
          {.schema = "softplus",
           .parameters = "Tensor self, Scalar beta=1, Scalar threshold=20",
           .weight = 0.6,
           .value =
               [](const At& x) {
                 return ap::where(x[2] < x[0] * x[1], x[0], soft_plus(x[0] * x[1]) / x[1]);
               },
           .derivative =
               [](const At& x) { return ap::kink(x[0] * x[1], x[2], 1, ap::sigmoid(x[0] * x[1])); },
           .other_args =
               [](Draw& draw, const Operand& /*x*/) {
                 return Args{draw.one_of<Arg>({1, 1, 2, 0.5, -1}),
                             draw.one_of<Arg>({20, 20, 1.1, 5.3})};
               }}),
      activation({.schema = "log_sigmoid",
                  .python = functional("logsigmoid"),
                  .value = [](const At& x) { return ap::min(x[0], 0) - soft_plus(-ap::abs(x[0])); },
                  // On the CPU, exp(-|x|) is saved in the tensor's dtype.
                  .derivative =
                      [](const At& x) {
                        const Approximate tail = ap::exp(-ap::abs(x[0]));
                        return ap::kink(x[0], 0, tail / (1 + tail), 1 - tail / (1 + tail));
                      }}),
  };
}

std::vector<Function> piecewise_activations() {
  return {
      activation({.schema = "leaky_relu",
                  .parameters = "Tensor self, Scalar negative_slope=0.01",
                  .weight = 0.8,
                  .value = [](const At& x) { return ap::where(0 < x[0], x[0], x[0] * x[1]); },
                  .derivative = [](const At& x) { return ap::beyond(x[0], 0, 1, x[1]); },
                  .other_args =
                      [](Draw& draw, const Operand& /*x*/) {
                        return Args{draw.one_of({0.01, 0.2, 0.5, 2.0, -0.5})};
                      }},
                 true),
      activation(
          {.schema = "hardtanh",
           .parameters = "Tensor self, Scalar min_val=-1, Scalar max_val=1",
           .value = [](const At& x) { return ap::min(ap::max(x[0], x[1]), x[2]); },
           .derivative =
               [](const At& x) {
                 return ap::beyond(x[0], x[1], ap::beyond(-x[0], -x[2], 1, 0), 0);
               },
           .other_args =
               [](Draw& draw, const Operand& /*x*/) {
                 return Args{draw.one_of<Arg>({-1, 0, -2.5, 0.1}), draw.one_of<Arg>({1, 6, 0.7})};
               }},
          true),
      activation(
          {.schema = "relu6",
           .value = [](const At& x) { return ap::min(ap::max(x[0], 0), 6); },
           .derivative =
               [](const At& x) { return ap::beyond(x[0], 0, ap::beyond(-x[0], -6, 1, 0), 0); }},
          true),
      activation({.schema = "hardsigmoid",
                  .value = [](const At& x) { return hard_gate(x[0]); },
                  .derivative =
                      [](const At& x) {
                        // Kernels have this constant as a float32, also for float64 tensors.
                        const Approximate sixth{
                            with_relative_error(iv::point(1.0L / 6), epsilon(DType::float32)),
                            x.dtype};
                        return ap::beyond(-ap::abs(x[0]), -3, sixth, 0);
                      }},
                 true),
      activation({.schema = "hardswish",
                  .weight = 0.6,
                  .value = [](const At& x) { return x[0] * hard_gate(x[0]); },
                  .derivative =
                      [](const At& x) {
                        return ap::kink(x[0], -3, ap::kink(x[0], 3, 1, x[0] / 3 + 0.5), 0);
                      }},
                 true),
      activation({.schema = "threshold",
                  .parameters = "Tensor self, Scalar threshold, Scalar value",
                  .value = [](const At& x) { return ap::where(x[0] <= x[1], x[2], x[0]); },
                  .derivative = [](const At& x) { return ap::beyond(x[0], x[1], 1, 0); },
                  .other_args =
                      [](Draw& draw, const Operand& x) {
                        return Args{draw.scalar(x.dtype), draw.scalar(x.dtype)};
                      }}),
      activation({.schema = "hardshrink",
                  .parameters = "Tensor self, Scalar lambd=0.5",
                  .value = [](const At& x) { return shrunk(x, x[0]); },
                  .derivative = shrink_slope,
                  .other_args = a_positive_number}),
      activation(
          {.schema = "softshrink",
           .parameters = "Tensor self, Scalar lambd=0.5",
           .value =
               [](const At& x) { return shrunk(x, ap::where(0 < x[0], x[0] - x[1], x[0] + x[1])); },
           .derivative = shrink_slope,
           .other_args = a_positive_number}),
  };
}

Operand gated(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand x = args.floats("self");
  const std::int64_t dim = args.dims("dim", x).at(0);
  const std::int64_t half = x.shape[dim] / 2;
  const Operand gate = d.op("aten::sigmoid", {d.op("aten::narrow", {x, dim, half, half})});
  return with_slack(d, d.op("aten::mul.Tensor", {d.op("aten::narrow", {x, dim, 0, half}), gate}));
}

Operand with_learned_slope(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand x = args.floats("self");
  Shape shape(x.shape.size(), 1);
  if (rank(x) > 1) shape[1] = -1;
  const Operand weight = reshaped(d, args.floats("weight"), shape);
  const Operand below = d.op("aten::mul.Tensor", {x, weight});
  return with_slack(d, d.op("aten::where.self", {d.op("aten::gt.Tensor", {x, 0}), x, below}));
}

}  // namespace

std::vector<OpInfo> activation_ops() {
  std::vector<OpInfo> ops = entries_of(smooth_activations());
  std::ranges::move(entries_of(piecewise_activations()), std::back_inserter(ops));
  ops.push_back({.schema = "aten::glu",
                 .parameters = "Tensor self, Dim dim=-1",
                 .python = functional("glu"),
                 .weight = 0.5,
                 .envelope = gated,
                 .propose = [](Draw& draw) {
                   const Operand x = draw.tensor(is_arithmetic_float, 1);
                   return Args{x, draw_row_dim(draw, x)};
                 }});
  ops.push_back({.schema = "aten::prelu",
                 .parameters = "Tensor self, Tensor weight",
                 .python = functional("prelu"),
                 .weight = 0.4,
                 .envelope = with_learned_slope,
                 .propose = [](Draw& draw) {
                   const Operand x = draw.tensor(is_arithmetic_float);
                   const bool for_each_channel = rank(x) > 1 && draw.chance(0.7);
                   return Args{x, draw.tensor_of(x.dtype, {for_each_channel ? x.shape[1] : 1})};
                 }});
  return in_family(Family::activation, std::move(ops));
}

}  // namespace viewfuzz
