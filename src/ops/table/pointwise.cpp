// Pointwise ops whose results are exact or correctly rounded, and division.
#include <cmath>
#include <optional>

#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

constexpr const char* kUnary = "Tensor self";
constexpr const char* kTwoTensors = "Tensor self, Tensor other";

// A short form of OpInfo for pointwise ops. It also gives the in-place variant, like `add_`.
struct Pointwise {
  std::string name;
  std::string overload = ".Tensor";
  Parameters parameters = "Tensor self, Tensor|Scalar other";
  std::string python;
  DTypeFilter takes = is_any;
  double weight = 1;
  double in_place = 0;  // the weight of the in-place variant; 0 if the table has none
  bool can_overflow = false;
  Formula formula = nullptr;
  ComplexFormula complex = nullptr;
  Slope slope = nullptr;
  decltype(OpInfo::require) require = nullptr;
  std::function<Args(Draw&, const Operand&)> other_args;  // draws those after the first
};

void add_entries(std::vector<OpInfo>& table, const Pointwise& op) {
  const Rule rule{.kind = Rule::Kind::pointwise,
                  .formula = op.formula,
                  .complex = op.complex,
                  .slope = op.slope,
                  .can_overflow = op.can_overflow};
  const bool binary = op.parameters.size() > 1;
  const auto complete = [op, binary](Draw& draw, const Operand& x) {
    Args args = op.other_args ? op.other_args(draw, x)
                : binary      ? Args{draw.tensor_or_scalar(x, op.takes)}
                              : Args{};
    args.insert(args.begin(), x);
    return args;
  };
  table.push_back({.schema = cat("aten::", op.name, op.overload),
                   .parameters = op.parameters,
                   .python = op.python,
                   .weight = op.weight,
                   .rule = rule,
                   .require = op.require,
                   .propose = [=](Draw& draw) { return complete(draw, draw.tensor(op.takes)); }});
  if (op.in_place == 0) return;
  table.push_back(
      {.schema = cat("aten::", op.name, '_', op.overload),
       .parameters = op.parameters,
       .family = Family::write,
       .weight = op.in_place,
       .rule = rule,
       .require = op.require,
       .propose = [=](Draw& draw) { return complete(draw, draw.destination(op.takes)); }});
}

Args shift_count(Draw& draw, const Operand& x) {
  const std::int64_t width = size_of(x.dtype) * 8;
  return {draw.chance(0.7) ? draw.between(0, 7) : draw.between(0, width - 1)};
}

Args shift_counts(Draw& draw, const Operand& x) {
  const std::int64_t width = size_of(x.dtype) * 8;
  return {draw.integers(x.dtype, x.shape, draw.chance(0.3) ? width - 2 : 0, width - 1, false)};
}

Args exponents(Draw& draw, const Operand& x) {
  return {draw.tensor_of(draw.chance(0.5) ? DType::int32 : draw.dtype(is_float), x.shape)};
}

ComplexInterval real_slope(const Interval& slope) { return {slope, iv::point(0)}; }

template <int First, int Second = 0>
ComplexInterval constant_slope(std::size_t k, const ComplexOperands& /*z*/) {
  return real_slope(iv::point(std::array{First, Second}.at(k)));
}

// 1 where a is above b and 0 where it is below. Releases differ on what a tie gets.
Interval step_function(const Interval& a, const Interval& b) {
  return iv::hull(iv::less(b, a), iv::less_equal(b, a));
}

Interval sign_of(const Interval& x) {
  if (x.nan) return iv::anything();
  return iv::either_zero(iv::sub(iv::less(iv::point(0), x), iv::less(x, iv::point(0))));
}

Interval has_sign_bit(const Interval& x) {
  return iv::truth(x.nan || !std::signbit(x.hi), x.nan || std::signbit(x.lo));
}

// Eager works in steps, and rounds each one to the dtype.
ComplexInterval quotient_slope(std::size_t k, const ComplexOperands& z) {
  const auto divide = [&](const Interval& a) { return iv::div(a, z[1].re, z.dtype); };
  const Interval slope =
      k == 0 ? divide(iv::point(1)) : iv::neg(divide(iv::maybe_rounded(divide(z[0].re), z.dtype)));
  return real_slope(iv::is_point(slope) ? slope : iv::with_error(slope, 4, z.dtype));
}

// Some releases multiply by pow(2, exponent), in the exponent's dtype.
Interval scaled_by_power(const RealOperands& x) {
  constexpr Real farthest = 12;
  if (!iv::is_point(x[1]) || std::rint(x[1].lo) != x[1].lo || std::abs(x[1].lo) > farthest)
    return iv::anything();
  return iv::mul(x[0], iv::with_error(iv::point(std::exp2(x[1].lo)), 2, DType::float32));
}

Args real_other(Draw& draw, const Operand& x) { return {draw.broadcastable(x, is_real)}; }

Args clamp_limits(Draw& draw, const Operand& x) {
  const std::int64_t low = draw.between(info(x.dtype).is_signed ? -6 : 0, 3);
  return {low, low + draw.between(0, 9)};
}

Args mask_and_value(Draw& draw, const Operand& x) {
  return {draw.broadcastable(x, is_bool), draw.scalar(x.dtype)};
}

ComplexInterval complex_product(const ComplexOperands& z) {
  const auto term = [&](const Interval& a, const Interval& b) {
    return iv::maybe_flushed(iv::maybe_rounded(iv::mul(a, b), z.precision), z.precision);
  };
  return {iv::sub(term(z[0].re, z[1].re), term(z[0].im, z[1].im)),
          iv::add(term(z[0].re, z[1].im), term(z[0].im, z[1].re))};
}

ComplexInterval complex_magnitude(const ComplexOperands& z) {
  const Interval re = iv::abs(z[0].re);
  const Interval im = iv::abs(z[0].im);
  const Interval length{std::hypot(re.lo, im.lo), std::hypot(re.hi, im.hi), false};
  return {iv::with_error(length, 3, z.precision), iv::point(0)};
}

// Eager and Inductor both compute these powers by repeated multiplication.
Operand define_power(Definition& d, const Args& args) {
  const Operand x = d.tensor(args[0]);
  const auto* exponent = std::get_if<std::int64_t>(&args[1]);
  if (!is_real_number(x.dtype) || exponent == nullptr || *exponent < 0 || *exponent > 3)
    throw InvalidProgram("a power takes real numbers, and an exponent from 0 to 3");
  if (*exponent == 0) return d.op("aten::full_like", {x, 1});
  if (*exponent == 1) return d.op("aten::mul.Tensor", {x, 1});
  const Operand square = d.op("aten::mul.Tensor", {x, x});
  return *exponent == 2 ? square : d.op("aten::mul.Tensor", {square, x});
}

// Eager computes this in one dtype. The decomposition matches that only if both tensors have it.
template <bool Adds>
Operand define_with_alpha(Definition& d, const Args& args) {
  if (d.tensor(args[0]).dtype != d.tensor(args[1]).dtype)
    throw InvalidProgram("operands must have one dtype");
  return d.op(Adds ? "aten::add.Tensor" : "aten::sub.Tensor",
              {args[0], times_alpha(d, args[1], args[2])});
}

OpInfo with_alpha(std::string_view name, decltype(OpInfo::define) define) {
  return {.schema = cat("python::", name, "_scaled"),
          .parameters = "Tensor self, Tensor other, *, Scalar alpha",
          .python = cat("torch.", name, "(...)"),
          .weight = 0.5,
          .define = define,
          .propose = [](Draw& draw) {
            const Operand x = draw.tensor(is_number);
            return Args{x, draw.broadcastable(x, is_number), draw.scalar(x.dtype)};
          }};
}

std::vector<Pointwise> arithmetic() {
  return {
      {.name = "add",
       .python = "{0} + {1}",
       .weight = 7,
       .in_place = 5,
       .can_overflow = true,
       .formula = [](const RealOperands& x) { return iv::add(x[0], x[1]); },
       .complex =
           [](const ComplexOperands& z) {
             return ComplexInterval{iv::add(z[0].re, z[1].re), iv::add(z[0].im, z[1].im)};
           },
       .slope = constant_slope<1, 1>},
      {.name = "sub",
       .python = "{0} - {1}",
       .takes = is_number,
       .weight = 3,
       .in_place = 1.5,
       .can_overflow = true,
       .formula = [](const RealOperands& x) { return iv::sub(x[0], x[1]); },
       .complex =
           [](const ComplexOperands& z) {
             return ComplexInterval{iv::sub(z[0].re, z[1].re), iv::sub(z[0].im, z[1].im)};
           },
       .slope = constant_slope<1, -1>},
      {.name = "mul",
       .python = "{0} * {1}",
       .weight = 6,
       .in_place = 3,
       .can_overflow = true,
       .formula = [](const RealOperands& x) { return iv::mul(x[0], x[1]); },
       .complex = complex_product,
       .slope = [](std::size_t k, const ComplexOperands& z) { return z[1 - k]; }},
      {.name = "rsub",
       .overload = ".Scalar",
       .parameters = "Tensor self, Scalar other",
       .python = "torch.rsub(...)",
       .takes = is_real_number,
       .weight = 0.6,
       .can_overflow = true,
       .formula = [](const RealOperands& x) { return iv::sub(x[1], x[0]); },
       .slope = constant_slope<-1>,
       .other_args = [](Draw& draw, const Operand& x) { return Args{draw.scalar(x.dtype)}; }},
      // What the decomposition of attention calls.
      {.name = "mul",
       .overload = ".Scalar",
       .parameters = "Tensor self, Scalar other",
       .python = "torch.ops.aten.mul.Scalar(...)",
       .weight = 0,
       .can_overflow = true,
       .formula = [](const RealOperands& x) { return iv::mul(x[0], x[1]); },
       .complex = complex_product,
       .slope = [](std::size_t k, const ComplexOperands& z) { return z[1 - k]; }},
      {.name = "div",
       .python = "{0} / {1}",
       .takes = is_real_number,
       .weight = 1.5,
       .in_place = 0.5,
       .formula = [](const RealOperands& x) { return iv::div(x[0], x[1], x.precision); },
       .slope = quotient_slope},
      {.name = "neg",
       .overload = "",
       .parameters = kUnary,
       .python = "-{0}",
       .takes = is_number,
       .weight = 1.5,
       .in_place = 1,
       .can_overflow = true,
       .formula = [](const RealOperands& x) { return iv::neg(x[0]); },
       .complex =
           [](const ComplexOperands& z) {
             return ComplexInterval{iv::neg(z[0].re), iv::neg(z[0].im)};
           },
       .slope = constant_slope<-1>},
      {.name = "abs",
       .overload = "",
       .parameters = kUnary,
       .takes = is_number,
       .weight = 1.2,
       .in_place = 0.5,
       .can_overflow = true,
       .formula = [](const RealOperands& x) { return iv::abs(x[0]); },
       .complex = complex_magnitude,
       .slope =
           [](std::size_t /*k*/, const ComplexOperands& z) {
             return is_real(z.dtype) ? real_slope(sign_of(z[0].re)) : ComplexInterval{};
           }},
      {.name = "sign",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real_number,
       .weight = 0.3,
       .formula = [](const RealOperands& x) { return sign_of(x[0]); },
       .slope = constant_slope<0>},
      {.name = "copysign",
       .python = "torch.copysign(...)",
       .takes = is_float,
       .weight = 0.4,
       .formula =
           [](const RealOperands& x) {
             return iv::select(has_sign_bit(x[1]), iv::neg(iv::abs(x[0])), iv::abs(x[0]));
           }},
      {.name = "ldexp",
       .parameters = kTwoTensors,
       .python = "torch.ldexp(...)",
       .takes = is_float,
       .weight = 0.25,
       .formula = scaled_by_power,
       .other_args = exponents},
      {.name = "floor",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real_number,
       .weight = 0.5,
       .in_place = 0.2,
       .formula = [](const RealOperands& x) { return iv::increasing(floorl, x[0]); },
       .slope = constant_slope<0>},
      {.name = "ceil",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real_number,
       .weight = 0.3,
       .formula = [](const RealOperands& x) { return iv::increasing(ceill, x[0]); },
       .slope = constant_slope<0>},
      {.name = "trunc",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real_number,
       .weight = 0.3,
       .formula = [](const RealOperands& x) { return iv::increasing(truncl, x[0]); },
       .slope = constant_slope<0>},
      {.name = "round",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real_number,
       .weight = 0.5,
       .formula = [](const RealOperands& x) { return iv::increasing(rintl, x[0]); },
       .slope = constant_slope<0>},
  };
}

std::vector<Pointwise> selections() {
  return {
      {.name = "maximum",
       .overload = "",
       .parameters = kTwoTensors,
       .python = "torch.maximum(...)",
       .takes = is_real,
       .formula = [](const RealOperands& x) { return iv::maximum(x[0], x[1]); },
       .slope =
           [](std::size_t k, const ComplexOperands& z) {
             return real_slope(step_function(z[k].re, z[1 - k].re));
           },
       .other_args = real_other},
      {.name = "minimum",
       .overload = "",
       .parameters = kTwoTensors,
       .python = "torch.minimum(...)",
       .takes = is_real,
       .weight = 0.6,
       .formula = [](const RealOperands& x) { return iv::minimum(x[0], x[1]); },
       .slope =
           [](std::size_t k, const ComplexOperands& z) {
             return real_slope(step_function(z[1 - k].re, z[k].re));
           },
       .other_args = real_other},
      {.name = "relu",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real_number,
       .weight = 0.7,
       .in_place = 0.4,
       .formula = [](const RealOperands& x) { return iv::maximum(x[0], iv::point(0)); },
       .slope =
           [](std::size_t /*k*/, const ComplexOperands& z) {
             return real_slope(z[0].re.nan
                                   ? iv::truth(true, true)
                                   : iv::less(iv::point(0), iv::maybe_rounded(z[0].re, z.dtype)));
           }},
      {.name = "clamp",
       .overload = "",
       .parameters = "Tensor self, Scalar min, Scalar max",
       .takes = is_real_number,
       .in_place = 0.5,
       .formula = [](const RealOperands& x) { return iv::minimum(iv::maximum(x[0], x[1]), x[2]); },
       .slope =
           [](std::size_t /*k*/, const ComplexOperands& z) {
             return real_slope(
                 iv::mul(step_function(z[0].re, z[1].re), step_function(z[2].re, z[0].re)));
           },
       .other_args = clamp_limits},
      {.name = "masked_fill",
       .overload = ".Scalar",
       .parameters = "Tensor self, Tensor mask, Scalar value",
       .takes = is_real,
       .weight = 0.7,
       .in_place = 0.8,
       .formula = [](const RealOperands& x) { return iv::select(x[1], x[2], x[0]); },
       .slope = [](std::size_t /*k*/,
                   const ComplexOperands& z) { return real_slope(iv::logical_not(z[1].re)); },
       .other_args = mask_and_value},
      {.name = "where",
       .overload = ".self",
       .parameters = "Tensor condition, Tensor|Scalar self, Tensor|Scalar other",
       .python = "torch.where(...)",
       .takes = is_bool,
       .weight = 3,
       .formula = [](const RealOperands& x) { return iv::select(x[0], x[1], x[2]); },
       .complex =
           [](const ComplexOperands& z) {
             return ComplexInterval{iv::select(z[0].re, z[1].re, z[2].re),
                                    iv::select(z[0].re, z[1].im, z[2].im)};
           },
       .slope =
           [](std::size_t k, const ComplexOperands& z) {
             return real_slope(k == 1 ? iv::nonzero(z[0].re) : iv::logical_not(z[0].re));
           },
       .other_args =
           [](Draw& draw, const Operand& mask) {
             Operand like = mask;
             like.dtype = draw.dtype(is_any);
             return Args{draw.broadcastable(like, is_any), draw.broadcastable(like, is_any)};
           }},
  };
}

std::vector<Pointwise> comparisons() {
  return {
      {.name = "eq",
       .python = "{0} == {1}",
       .takes = is_real,
       .weight = 0.6,
       .formula = [](const RealOperands& x) { return iv::equal(x[0], x[1]); }},
      {.name = "ne",
       .python = "{0} != {1}",
       .takes = is_real,
       .weight = 0.4,
       .formula = [](const RealOperands& x) { return iv::logical_not(iv::equal(x[0], x[1])); }},
      {.name = "lt",
       .python = "{0} < {1}",
       .takes = is_real,
       .weight = 0.7,
       .formula = [](const RealOperands& x) { return iv::less(x[0], x[1]); }},
      {.name = "le",
       .python = "{0} <= {1}",
       .takes = is_real,
       .weight = 0.3,
       .formula = [](const RealOperands& x) { return iv::less_equal(x[0], x[1]); }},
      {.name = "gt",
       .python = "{0} > {1}",
       .takes = is_real,
       .weight = 0.7,
       .formula = [](const RealOperands& x) { return iv::less(x[1], x[0]); }},
      {.name = "ge",
       .python = "{0} >= {1}",
       .takes = is_real,
       .weight = 0.3,
       .formula = [](const RealOperands& x) { return iv::less_equal(x[1], x[0]); }},
      {.name = "signbit",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real_number,
       .weight = 0.25,
       .formula = [](const RealOperands& x) { return has_sign_bit(x[0]); }},
      {.name = "isnan",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real,
       .weight = 0.15,
       .formula = [](const RealOperands& x) { return iv::truth(iv::has_numbers(x[0]), x[0].nan); }},
      {.name = "isinf",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real,
       .weight = 0.15,
       .formula =
           [](const RealOperands& x) { return iv::equal(iv::abs(x[0]), iv::point(kInfinity)); }},
      {.name = "logical_not",
       .overload = "",
       .parameters = kUnary,
       .takes = is_real,
       .weight = 0.3,
       .in_place = 0.15,
       .formula = [](const RealOperands& x) { return iv::logical_not(x[0]); }},
      {.name = "logical_and",
       .overload = "",
       .parameters = kTwoTensors,
       .takes = is_real,
       .weight = 0.15,
       .in_place = 0.15,
       .formula =
           [](const RealOperands& x) { return iv::select(x[0], iv::nonzero(x[1]), iv::point(0)); },
       .other_args = real_other},
      {.name = "logical_xor",
       .overload = "",
       .parameters = kTwoTensors,
       .takes = is_real,
       .weight = 0.15,
       .in_place = 0.15,
       .formula =
           [](const RealOperands& x) {
             return iv::select(x[0], iv::logical_not(x[1]), iv::nonzero(x[1]));
           },
       .other_args = real_other},
  };
}

// These take only integers, so LibTorch's result is exact and they need no formula.
std::vector<Pointwise> bit_operations() {
  return {
      {.name = "bitwise_and",
       .python = "{0} & {1}",
       .takes = is_integral,
       .weight = 2,
       .in_place = 0.6},
      {.name = "bitwise_or",
       .python = "{0} | {1}",
       .takes = is_integral,
       .weight = 1.2,
       .in_place = 0.6},
      {.name = "bitwise_xor", .python = "{0} ^ {1}", .takes = is_integral, .in_place = 1},
      {.name = "bitwise_not",
       .overload = "",
       .parameters = kUnary,
       .python = "~{0}",
       .takes = is_integral,
       .weight = 0.7,
       .in_place = 0.4},
      {.name = "bitwise_left_shift",
       .python = "{0} << {1}",
       .takes = is_integer,
       .weight = 0.3,
       .require = require_defined_shift,
       .other_args = shift_counts},
      {.name = "bitwise_right_shift",
       .python = "{0} >> {1}",
       .takes = is_integer,
       .weight = 0.4,
       .require = require_defined_shift,
       .other_args = shift_counts},
      {.name = "bitwise_left_shift",
       .overload = ".Tensor_Scalar",
       .parameters = "Tensor self, Scalar other",
       .python = "{0} << {1}",
       .takes = is_integer,
       .weight = 1.5,
       .in_place = 0.3,
       .require = require_defined_shift,
       .other_args = shift_count},
      {.name = "bitwise_right_shift",
       .overload = ".Tensor_Scalar",
       .parameters = "Tensor self, Scalar other",
       .python = "{0} >> {1}",
       .takes = is_integer,
       .weight = 1.5,
       .in_place = 0.3,
       .require = require_defined_shift,
       .other_args = shift_count},
  };
}

}  // namespace

Operand times_alpha(Definition& d, const Arg& x, const Arg& alpha) {
  Operand product = d.op("aten::mul.Tensor", {x, alpha});
  if (product.dtype != d.tensor(x).dtype || is_bool(product.dtype) ||
      std::holds_alternative<bool>(alpha))
    throw InvalidProgram("alpha must be a number of the tensor's kind");
  return product;
}

void require_defined_shift(Definition& d, const Args& args) {
  if (args.size() < 2) throw InvalidProgram("a shift takes two arguments");
  const bool swaps = !std::holds_alternative<Ref>(args[0]);
  const Operand tensor = d.tensor(args[swaps ? 1 : 0]);
  // bitwise_or has the same type promotion as a shift, and is defined for all operands.
  const DType dtype = d.op("aten::bitwise_or.Tensor", {tensor, args[swaps ? 0 : 1]}).dtype;
  const std::int64_t width = size_of(dtype) * 8;
  for (const Interval& count : d.values(args[1])) {
    if (count.lo < 0 || count.hi >= static_cast<Real>(width)) {
      throw UndefinedBehaviour(
          cat("a shift of ", name_of(dtype), " by a count outside 0 to ", width - 1));
    }
  }
}

std::vector<OpInfo> pointwise_ops() {
  std::vector<OpInfo> table;
  for (const auto group : {arithmetic, selections, comparisons, bit_operations}) {
    for (const Pointwise& op : group()) add_entries(table, op);
  }
  table.push_back(with_alpha("add", define_with_alpha<true>));
  table.push_back(with_alpha("sub", define_with_alpha<false>));
  table.push_back({.schema = "python::pow",
                   .parameters = "Tensor self, int exponent",
                   .weight = 0.4,
                   .takes_gradients = false,
                   .define = define_power,
                   .propose = [](Draw& draw) {
                     return Args{draw.tensor(is_real_number), draw.between(1, 3)};
                   }});
  return table;
}

}  // namespace viewfuzz
