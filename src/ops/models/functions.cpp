// Pointwise math functions beyond the few in table/library_functions.cpp.
#include "ops/models/functions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/models/common.h"

namespace viewfuzz {
namespace {

namespace iv = interval;
namespace ap = approximate;

constexpr Real kLn2 = std::numbers::ln2_v<Real>;
constexpr Real kPi = std::numbers::pi_v<Real>;
constexpr Real kSlopeOfErf = 2 * std::numbers::inv_sqrtpi_v<Real>;
constexpr const char* kPair = "Tensor self, Tensor other";

At at(const RealOperands& x, DType steps) {
  At out{{.precision = x.precision, .dtype = x.dtype, .mode = x.mode, .given = x.given}};
  for (std::size_t k = 0; k < out.elements.size(); ++k) out.elements.at(k) = {x[k], steps};
  return out;
}

Args other_float(Draw& draw, const Operand& x) {
  return {draw.broadcastable(x, is_arithmetic_float)};
}

Operand like(Draw& draw, const Operand& x) {
  Operand other = draw.broadcastable(x, is_arithmetic_float);
  return other.dtype == x.dtype ? other : draw.tensor_of(x.dtype, x.shape);
}

Args two_like(Draw& draw, const Operand& x) { return {like(draw, x), like(draw, x)}; }

Args two_and_a_factor(Draw& draw, const Operand& x) {
  return {like(draw, x), like(draw, x), draw.chance(0.3) ? Arg{1} : draw.scalar(x.dtype)};
}

Approximate unless_finite(const At& x, const Approximate& value) {
  return iv::is_finite(x[0].range) && iv::is_finite(x[1].range) ? value : Approximate{};
}

// Kernels count from whichever end is nearer.
Approximate interpolated(const At& x) {
  const Approximate span = x[1] - x[0];
  return {iv::hull((x[0] + x[2] * span).range, (x[1] - span * (1 - x[2])).range), x[0].dtype};
}

// Eager applies the factor first on the CPU, and last on a GPU. Either order may overflow alone.
Approximate plus_either(const At& x, const Approximate& scaled, const Approximate& unscaled) {
  return {iv::hull((x[0] + scaled).range, (x[0] + x[3] * unscaled).range), x[0].dtype};
}

Approximate interpolation_slope(const At& x) {
  return x.k == 0 ? 1 - x[2] : x.k == 1 ? x[2] : x[1] - x[0];
}

Approximate angle(const At& x) {
  const auto [top, side] = std::pair(x[0].range, x[1].range);
  if (!iv::is_finite(top) || !iv::is_finite(side) ||
      (iv::touches_zero(top) && side.lo <= 0 && !(iv::is_point(top) && iv::is_point(side))))
    return {};
  Interval out = iv::point(std::atan2(top.lo, side.lo));
  for (const Real a : {top.lo, top.hi}) {
    for (const Real b : {side.lo, side.hi}) out = iv::hull(out, iv::point(std::atan2(a, b)));
  }
  return ap::step(out, x[0].dtype, 8);
}

Approximate power_slope(const At& x) {
  if (x.k == 1) return x.y * ap::log(x[0]);
  // A whole exponent less one must stay whole.
  return x[1] * ap::pow(x[0], {iv::maybe_rounded(iv::sub(x[1].range, iv::point(1)), x[1].dtype),
                               x[1].dtype});
}

Approximate power(const At& x) { return ap::pow(x[0], x[1]); }

Approximate log_of_sum(const At& x) {
  return unless_finite(x, ap::max(x[0], x[1]) + ap::log1p(ap::exp(-ap::abs(x[0] - x[1]))));
}

Approximate log_odds(const At& x) {
  if (x[1].range.lo < 0 || x[1].range.hi >= 0.5) return {};
  const Approximate p = x.has(1) ? ap::min(ap::max(x[0], x[1] + 0), 1 - x[1]) : x[0];
  return ap::log(p / (1 - p));
}

Approximate log_odds_slope(const At& x) {
  const Approximate inside = 1 / (x[0] * (1 - x[0]));
  if (!iv::is_finite(x.y.range)) return {};
  return x.has(1) ? ap::kink(x[0], x[1], ap::kink(x[0], 1 - x[1], 0, inside), 0) : inside;
}

Approximate without_nan(const At& x) {
  const Real most = highest(x.dtype);
  const Approximate high = x.has(2) ? x[2] : most;
  const Approximate low = x.has(3) ? x[3] : -most;
  const Interval& range = x[0].range;
  Interval out{std::max(range.lo, -most), std::min(range.hi, most), false};
  if (!iv::has_numbers(out)) out = {kInfinity, -kInfinity, false};
  if (range.nan) out = iv::hull(out, (x.has(1) ? x[1] : 0).range);
  if (range.hi > most) out = iv::hull(iv::hull(out, high.range), iv::is_point(range) ? out : range);
  if (range.lo < -most) out = iv::hull(iv::hull(out, low.range), iv::is_point(range) ? out : range);
  return {out, x[0].dtype};
}

Approximate clamped(const At& x) {
  const Approximate raised = x.has(1) ? ap::max(x[0], x[1]) : x[0];
  return x.has(2) ? ap::min(raised, x[2]) : raised;
}

Approximate clamp_slope(const At& x) {
  if (x.has(1) && x.has(2) && (x[1] < x[2]).lo == 0) return {};
  if (x.k > 0) return x.k == 1 ? ap::kink(x[0], x[1], 0, 1) : ap::kink(x[0], x[2], 1, 0);
  const Approximate below_top = x.has(2) ? ap::kink(x[0], x[2], 0, 1) : 1;
  return x.has(1) ? ap::kink(x[0], x[1], below_top, 0) : below_top;
}

template <bool Greatest>
Approximate extreme_number(const At& x) {
  const auto& [a, b] = std::pair(x[0].range, x[1].range);
  if (!iv::has_numbers(a) || !iv::has_numbers(b)) return iv::has_numbers(a) ? x[0] : x[1];
  if (a.nan || b.nan) return {};
  return Greatest ? ap::max(x[0], x[1]) : ap::min(x[0], x[1]);
}

Args a_scalar(Draw& draw, const Operand& x) { return {draw.scalar(x.dtype)}; }

std::vector<Function> of_one_number() {
  return {
      {.schema = "rsqrt",
       .in_place = "",
       .weight = 0.8,
       .value =
           [](const At& x) {
             // On the CPU, eager rounds the root to 16 bits before it divides.
             const Approximate y = ap::rsqrt(x[0]);
             return Approximate{with_relative_error(y.range, roundoff(x.dtype)), y.dtype};
           },
       .derivative = [](const At& x) { return -0.5 * x.y * x.y * x.y; }},
      {.schema = "exp2",
       .value = [](const At& x) { return ap::exp(x[0] * kLn2); },
       .derivative = [](const At& x) { return x.y * kLn2; }},
      {.schema = "expm1",
       .in_place = "",
       .value = [](const At& x) { return ap::monotone(expm1l, x[0]); },
       .derivative = [](const At& x) { return x.y + 1; }},
      {.schema = "log1p",
       .in_place = "",
       .value = [](const At& x) { return ap::log1p(x[0]); },
       .derivative = [](const At& x) { return 1 / (x[0] + 1); }},
      {.schema = "log2",
       .value = [](const At& x) { return ap::monotone(log2l, x[0], 0); },
       .derivative = [](const At& x) { return 1 / (x[0] * kLn2); }},
      {.schema = "log10",
       .value = [](const At& x) { return ap::monotone(log10l, x[0], 0); },
       .derivative = [](const At& x) { return 1 / (x[0] * std::numbers::ln10_v<Real>); }},
      {.schema = "erf",
       .in_place = "",
       .weight = 0.6,
       .value = [](const At& x) { return ap::erf(x[0]); },
       .derivative = [](const At& x) { return kSlopeOfErf * ap::exp(-ap::square(x[0])); }},
      {.schema = "erfc",
       .value = [](const At& x) { return ap::monotone(erfcl, x[0]); },
       .derivative = [](const At& x) { return -kSlopeOfErf * ap::exp(-ap::square(x[0])); }},
      {.schema = "asin",
       .value = [](const At& x) { return ap::monotone(asinl, x[0], -1, 1); },
       .derivative = [](const At& x) { return ap::rsqrt(1 - ap::square(x[0])); }},
      {.schema = "acos",
       .value = [](const At& x) { return ap::monotone(acosl, x[0], -1, 1); },
       .derivative = [](const At& x) { return -ap::rsqrt(1 - ap::square(x[0])); }},
      {.schema = "atan",
       .value = [](const At& x) { return ap::monotone(atanl, x[0]); },
       .derivative = [](const At& x) { return 1 / (ap::square(x[0]) + 1); }},
      {.schema = "sinh",
       .value = [](const At& x) { return ap::monotone(sinhl, x[0]); },
       .derivative = [](const At& x) { return ap::monotone(coshl, ap::abs(x[0])); }},
      {.schema = "cosh",
       .value = [](const At& x) { return ap::monotone(coshl, ap::abs(x[0])); },
       .derivative = [](const At& x) { return ap::monotone(sinhl, x[0]); }},
      {.schema = "asinh",
       .value = [](const At& x) { return ap::monotone(asinhl, x[0]); },
       .derivative = [](const At& x) { return ap::rsqrt(ap::square(x[0]) + 1); }},
      {.schema = "acosh",
       .value = [](const At& x) { return ap::monotone(acoshl, x[0], 1); },
       .derivative = [](const At& x) { return ap::rsqrt(ap::square(x[0]) - 1); }},
      {.schema = "atanh",
       // Vector code takes the logarithm of (1 + x) / (1 - x), which near 0 is close to 1.
       .value = [](const At& x) { return ap::blurred(ap::monotone(atanhl, x[0], -1, 1), 2); },
       .derivative = [](const At& x) { return 1 / (1 - ap::square(x[0])); }},
      {.schema = "frac",
       .in_place = "",
       .value =
           [](const At& x) {
             return x[0] - Approximate{iv::increasing(truncl, x[0].range), x[0].dtype};
           },
       .derivative = [](const At& /*x*/) { return Approximate{1}; }},
      {.schema = "deg2rad",
       .weight = 0.1,
       .value = [](const At& x) { return x[0] * (kPi / 180); },
       .derivative = [](const At& /*x*/) { return Approximate{kPi / 180}; }},
      {.schema = "rad2deg",
       .weight = 0.1,
       .value = [](const At& x) { return x[0] * (180 / kPi); },
       .derivative = [](const At& /*x*/) { return Approximate{180 / kPi}; }},
      {.schema = "logit",
       .parameters = "Tensor self, float? eps=None",
       .value = log_odds,
       .derivative = log_odds_slope,
       .other_args =
           [](Draw& draw, const Operand& /*x*/) {
             return Args{draw.one_of<Arg>({None{}, 0.125, 0.01})};
           },
       .rounds_each_step = true},
      {.schema = "nan_to_num",
       .parameters = "Tensor self, float? nan=None, float? posinf=None, float? neginf=None",
       .in_place = "",
       .value = without_nan,
       .derivative = [](const At& /*x*/) { return Approximate{1}; },
       .other_args =
           [](Draw& draw, const Operand& /*x*/) {
             const auto any = [&] { return draw.one_of<Arg>({None{}, None{}, 2.0, -7.5}); };
             return Args{any(), any(), any()};
           }},
  };
}

std::vector<Function> of_several_numbers() {
  return {
      {.schema = "pow.Tensor_Scalar",
       .parameters = "Tensor self, Scalar exponent",
       .python = "{0} ** {1}",
       .weight = 1,
       .value = power,
       .derivative = power_slope,
       .other_args =
           [](Draw& draw, const Operand& /*x*/) {
             return Args{draw.one_of<Arg>({2, 2.0, 3, 4, 5, 7, -1, -2, 0.5, -0.5, 1.5, 0.25})};
           }},
      {.schema = "pow.Tensor_Tensor",
       .parameters = "Tensor self, Tensor exponent",
       .python = "{0} ** {1}",
       .value = power,
       .derivative = power_slope,
       .other_args = [](Draw& draw,
                        const Operand& x) { return Args{draw.tensor_of(x.dtype, x.shape)}; }},
      {.schema = "atan2",
       .parameters = kPair,
       .value = angle,
       .derivative =
           [](const At& x) {
             return (x.k == 0 ? x[1] : -x[0]) * (1 / (ap::square(x[0]) + ap::square(x[1])));
           },
       .other_args = other_float},
      {.schema = "hypot",
       .parameters = kPair,
       .value =
           [](const At& x) {
             return unless_finite(x, ap::sqrt(ap::square(x[0]) + ap::square(x[1])));
           },
       .derivative = [](const At& x) { return x[x.k] / x.y; },
       .other_args = other_float},
      {.schema = "logaddexp",
       .parameters = kPair,
       .value = log_of_sum,
       .derivative = [](const At& x) { return 1 / (1 + ap::exp(x[1 - x.k] - x[x.k])); },
       .other_args = other_float},
      {.schema = "xlogy.Tensor",
       .parameters = kPair,
       .value =
           [](const At& x) {
             const Interval is_zero = iv::logical_not(x[0].range);
             return unless_finite(x, ap::where(is_zero, x[0] * 0, x[0] * ap::log(x[1])));
           },
       .derivative = [](const At& x) { return x.k == 0 ? ap::log(x[1]) : x[0] / x[1]; },
       .other_args = other_float,
       .rounds_each_step = true},
      {.schema = "lerp.Scalar",
       .parameters = "Tensor self, Tensor end, Scalar weight",
       .in_place = "",
       .value = interpolated,
       .derivative = interpolation_slope,
       .other_args =
           [](Draw& draw, const Operand& x) {
             return Args{like(draw, x), draw.one_of({0.1, 0.5, 0.9, 1.0, 2.0, -0.5})};
           },
       .rounds_each_step = true},
      {.schema = "lerp.Tensor",
       .parameters = "Tensor self, Tensor end, Tensor weight",
       .value = interpolated,
       .derivative = interpolation_slope,
       .other_args = two_like,
       .rounds_each_step = true},
      {.schema = "addcmul",
       .parameters = "Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1",
       .value = [](const At& x) { return plus_either(x, x[3] * x[1] * x[2], x[1] * x[2]); },
       .derivative = [](const At& x) { return x.k == 0 || x.k == 3 ? 1 : x[3 - x.k] * x[3]; },
       .other_args = two_and_a_factor,
       .rounds_each_step = true},
      {.schema = "addcdiv",
       .parameters = "Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1",
       .in_place = "",
       .value = [](const At& x) { return plus_either(x, x[3] * x[1] / x[2], x[1] / x[2]); },
       .derivative =
           [](const At& x) {
             return x.k == 0 ? 1 : x.k == 1 ? x[3] / x[2] : -x[3] * x[1] / (x[2] * x[2]);
           },
       .other_args = two_and_a_factor,
       .rounds_each_step = true},
      {.schema = "fmax",
       .parameters = kPair,
       .value = extreme_number<true>,
       .derivative = [](const At& x) { return ap::kink(x[x.k], x[1 - x.k], 1, 0); },
       .other_args = other_float},
      {.schema = "fmin",
       .parameters = kPair,
       .value = extreme_number<false>,
       .derivative = [](const At& x) { return ap::kink(x[x.k], x[1 - x.k], 0, 1); },
       .other_args = other_float},
      {.schema = "clamp_min",
       .parameters = "Tensor self, Scalar min",
       .in_place = "",
       .value = [](const At& x) { return ap::max(x[0], x[1]); },
       .derivative = [](const At& x) { return ap::kink(x[0], x[1], 1, 0); },
       .other_args = a_scalar},
      {.schema = "clamp_max",
       .parameters = "Tensor self, Scalar max",
       .value = [](const At& x) { return ap::min(x[0], x[1]); },
       .derivative = [](const At& x) { return ap::kink(x[0], x[1], 0, 1); },
       .other_args = a_scalar},
      {.schema = "clamp.Tensor",
       .parameters = "Tensor self, Tensor? min=None, Tensor? max=None",
       .in_place = "",
       .value = clamped,
       .derivative = clamp_slope,
       .other_args =
           [](Draw& draw, const Operand& x) {
             Args limits = two_like(draw, x);
             if (draw.chance(0.6)) limits[draw.between(0, 1)] = None{};
             return limits;
           }},
  };
}

}  // namespace

Slope slope_of(Formula value, Derivative derivative) {
  return [value = std::move(value), derivative](std::size_t k, const ComplexOperands& z) {
    if (is_complex(z.dtype)) return ComplexInterval{};
    RealOperands real{.precision = z.precision, .dtype = z.dtype, .mode = z.mode, .given = z.given};
    // The backward pass may get its operands as they were saved, and so rounded.
    for (std::size_t i = 0; i < real.elements.size(); ++i)
      real.elements.at(i) = iv::maybe_rounded(z[i].re, z.dtype);
    At x = at(real, z.narrowest);
    x.y = ap::step(value(real), z.dtype, 0);
    x.k = k;
    // A formula may multiply by the incoming gradient first, and overflow.
    for (std::size_t i = 0; i < x.elements.size(); ++i) {
      if (x.has(i) && iv::magnitude(x[i].range) > highest(z.narrowest) / 256)
        return ComplexInterval{};
    }
    const Real reordering = 3 * roundoff(z.narrowest) + 4 * epsilon(z.dtype);
    return ComplexInterval{with_relative_error(derivative(x).range, reordering), iv::point(0)};
  };
}

std::vector<OpInfo> entries_of(const std::vector<Function>& functions) {
  std::vector<OpInfo> table;
  for (const Function& function : functions) {
    const Formula formula = [value = function.value,
                             rounds = function.rounds_each_step](const RealOperands& x) {
      return iv::either_zero(value(at(x, rounds ? x.dtype : x.precision)).range);
    };
    const auto with_other_args = [others = function.other_args](Draw& draw, const Operand& x) {
      Args args = others != nullptr ? others(draw, x) : Args{};
      args.insert(args.begin(), x);
      return args;
    };
    OpInfo entry{.schema = "aten::" + function.schema,
                 .parameters = function.parameters,
                 .python = function.python,
                 .family = Family::activation,
                 .weight = function.weight,
                 .rule = {.kind = Rule::Kind::pointwise,
                          .formula = formula,
                          .slope = slope_of(formula, function.derivative)},
                 .propose = [=](Draw& draw) {
                   return with_other_args(draw, draw.tensor(is_arithmetic_float));
                 }};
    table.push_back(entry);
    if (!function.in_place) continue;
    entry.schema.insert(std::min(entry.schema.find('.'), entry.schema.size()), "_");
    entry.python = *function.in_place;
    entry.weight /= 3;
    entry.propose = [=](Draw& draw) {
      return with_other_args(draw, draw.destination(is_arithmetic_float));
    };
    table.push_back(entry);
  }
  return table;
}

std::vector<OpInfo> function_ops() {
  std::vector<Function> functions = of_one_number();
  std::ranges::copy(of_several_numbers(), std::back_inserter(functions));
  return entries_of(functions);
}

}  // namespace viewfuzz
