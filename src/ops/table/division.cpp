// Division with a rounded quotient, and remainders.
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// An integer division by zero, or of the least integer by -1, kills the process.
void require_safe_divisor(Definition& d, const Args& args) {
  const auto is_whole = [&](const Arg& arg) {
    return std::holds_alternative<Ref>(arg) ? is_integral(d.tensor(arg).dtype)
                                            : !std::holds_alternative<double>(arg);
  };
  if (!is_whole(args[0]) || !is_whole(args[1])) return;
  const auto may_be = [](const std::vector<Interval>& values, Real value) {
    return std::any_of(values.begin(), values.end(),
                       [&](const Interval& x) { return iv::contains(x, value); });
  };
  const std::vector<Interval> dividends = d.values(args[0]);
  const std::vector<Interval> divisors = d.values(args[1]);
  // The divisor is narrowed to the common dtype first, so only its lowest byte is sure to count.
  const auto has_low_byte = [&](int byte) {
    return std::any_of(divisors.begin(), divisors.end(), [&](const Interval& x) {
      return !iv::is_point(x) || encode(x.lo, DType::uint8) == static_cast<std::uint64_t>(byte);
    });
  };
  const bool overflows =
      has_low_byte(0xff) &&
      (may_be(dividends, lowest(DType::int8)) || may_be(dividends, lowest(DType::int16)) ||
       may_be(dividends, lowest(DType::int32)) || may_be(dividends, lowest(DType::int64)));
  if (has_low_byte(0) || overflows) {
    throw UndefinedBehaviour(" an integer division may be by zero, or overflow");
  }
}

bool is_finite_division(const RealOperands& x) {
  return iv::is_finite(x[0]) && iv::is_finite(x[1]) && !iv::touches_zero(x[1]);
}

// A quotient that is a whole number must come out as that number. Any other may be rounded first,
// even to the dtype.
Interval whole_quotient(const RealOperands& x, bool floors) {
  if (!is_finite_division(x)) return iv::anything();
  const Real quotient = x[0].lo / x[1].lo;
  const Real limit = 1 / ulp(1, x.dtype);
  if (iv::is_point(x[0]) && iv::is_point(x[1]) && std::fmod(x[0].lo, x[1].lo) == 0 &&
      std::abs(quotient) < limit) {
    return iv::either_zero(iv::point(quotient));
  }
  const Interval near =
      iv::maybe_flushed(iv::maybe_rounded(iv::div(x[0], x[1], x.precision), x.dtype), x.precision);
  const Interval whole = iv::either_zero(iv::increasing(floors ? floorl : truncl, near));
  // Eager's floor_divide rounds several times. That shows once the quotient is so large that the
  // dtype can barely tell neighbouring integers apart.
  return iv::magnitude(near) < limit / 4
             ? whole
             : iv::with_absolute_error(iv::with_error(whole, 4, x.dtype), 1);
}

// A compiler may use a - b * quotient, but the result must stay within the divisor.
Interval remainder_of(const RealOperands& x, bool floors) {
  if (!is_finite_division(x)) return iv::anything();
  const Real divisor = iv::magnitude(x[1]);
  const Interval quotient = whole_quotient(x, floors);
  if (!iv::is_finite(quotient)) return iv::anything();
  if (quotient.lo != quotient.hi) return {-divisor, divisor, false};
  return iv::either_zero(iv::sub(x[0], iv::maybe_rounded(iv::mul(quotient, x[1]), x.precision)));
}

Args propose_division(Draw& draw) {
  const Operand x = draw.tensor(is_real_number);
  if (!is_integer(x.dtype) || draw.chance(0.5))
    return {x, draw.tensor_or_scalar(x, is_real_number)};
  const bool negative = info(x.dtype).is_signed && draw.chance(0.4);
  return {x, draw.integers(x.dtype, x.shape, negative ? -7 : 1, negative ? -1 : 7, false)};
}

OpInfo division(std::string schema, std::string python, double weight, Formula formula) {
  return {.schema = std::move(schema),
          .parameters = "Tensor self, Tensor|Scalar other",
          .python = std::move(python),
          .weight = weight,
          .rule = {.kind = Rule::Kind::pointwise, .formula = std::move(formula)},
          .require = require_safe_divisor,
          .propose = propose_division};
}

OpInfo division_with_mode() {
  OpInfo op = division("aten::div.Tensor_mode", "torch.div(...)", 0.7, [](const RealOperands& x) {
    return x.mode.empty() ? iv::anything() : whole_quotient(x, x.mode == "floor");
  });
  op.parameters = "Tensor self, Tensor|Scalar other, *, str? rounding_mode";
  op.propose = [](Draw& draw) {
    Args args = propose_division(draw);
    args.emplace_back(std::string(draw.chance(0.7) ? "trunc" : "floor"));
    return args;
  };
  return op;
}

}  // namespace

std::vector<OpInfo> division_ops() {
  return {
      division("aten::floor_divide", "{0} // {1}", 0.9,
               [](const RealOperands& x) { return whole_quotient(x, true); }),
      division_with_mode(),
      division("aten::remainder.Tensor", "{0} % {1}", 0.8,
               [](const RealOperands& x) { return remainder_of(x, true); }),
      division("aten::fmod.Tensor", "{0}.fmod(...)", 0.3,
               [](const RealOperands& x) { return remainder_of(x, false); }),
  };
}

}  // namespace viewfuzz
