#include "numeric/interval.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace viewfuzz::interval {
namespace {

// An approximate divide is within 2 units of the rounded quotient, so within 2.5 of the true one.
constexpr Real kDivisionUlps = 2.5;

bool before(Real a, Real b) { return a < b || (a == b && std::signbit(a) && !std::signbit(b)); }
Real first(Real a, Real b) { return before(b, a) ? b : a; }
Real last(Real a, Real b) { return before(a, b) ? b : a; }

// Arithmetic on an infinite long double is a hundred times slower than on any other.
bool is_infinite(Real x) { return x == kInfinity || x == -kInfinity; }

// A computed result, stretched a little towards the true one if the computation lost `error`.
Interval enclose(Real result, Real error) {
  if (std::isnan(result)) return anything();
  if (std::isinf(result) || error == 0) return point(result);
  // This is one step or two, and far quicker than nextafter().
  const Real step = std::abs(result) * std::numeric_limits<Real>::epsilon();
  return error > 0 ? Interval{result, result + step, false}
                   : Interval{result - step, result, false};
}

// Knuth's two-sum gives the rounding error exactly.
Interval exact_sum(Real a, Real b) {
  if (is_infinite(a) || is_infinite(b)) {
    return is_infinite(a) && is_infinite(b) && a != b ? anything() : point(is_infinite(a) ? a : b);
  }
  const Real sum = a + b;
  const Real from_b = sum - a;
  return enclose(sum, (a - (sum - from_b)) + (b - from_b));
}

std::pair<Real, Real> split_in_halves(Real x) {
  constexpr Real splitter = (std::uint64_t{1} << (std::numeric_limits<Real>::digits + 1) / 2) + 1;
  const Real scaled = x * splitter;
  const Real high = scaled - (scaled - x);
  return {high, x - high};
}

// Dekker's product gives the rounding error exactly, and is far quicker than fmal.
Interval exact_product(Real a, Real b) {
  if (is_infinite(a) || is_infinite(b))
    return a == 0 || b == 0 ? anything() : point((a < 0) == (b < 0) ? kInfinity : -kInfinity);
  const Real product = a * b;
  const auto [a_high, a_low] = split_in_halves(a);
  const auto [b_high, b_low] = split_in_halves(b);
  return enclose(product,
                 a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low);
}

template <typename Function>
Interval over_corners(const Interval& a, const Interval& b, Function function) {
  if (!has_numbers(a) || !has_numbers(b)) return only_nan();
  Interval out = function(a.lo, b.lo);
  if (!is_point(a)) out = hull(out, function(a.hi, b.lo));
  if (!is_point(b)) out = hull(out, function(a.lo, b.hi));
  if (!is_point(a) && !is_point(b)) out = hull(out, function(a.hi, b.hi));
  out.nan = out.nan || a.nan || b.nan;
  return out;
}

bool is_power_of_two(const Interval& x) {
  int exponent = 0;
  return is_point(x) && std::abs(std::frexp(x.lo, &exponent)) == 0.5;
}

}  // namespace

Interval point(Real value) {
  return std::isnan(value) ? only_nan() : Interval{value, value, false};
}

Interval truth(bool may_be_false, bool may_be_true) {
  return {may_be_false ? Real{0} : Real{1}, may_be_true ? Real{1} : Real{0}, false};
}

bool contains(const Interval& x, Real value) {
  return std::isnan(value) ? x.nan : !before(value, x.lo) && !before(x.hi, value);
}

Real magnitude(const Interval& x) { return std::max(std::abs(x.lo), std::abs(x.hi)); }

Interval hull(const Interval& a, const Interval& b) {
  return {first(a.lo, b.lo), last(a.hi, b.hi), a.nan || b.nan};
}

Interval either_zero(const Interval& x) {
  return touches_zero(x) ? hull(x, {-0.0L, 0.0L, false}) : x;
}

Interval maybe_flushed(const Interval& x, DType dtype) {
  const Real normal = smallest_normal(dtype);
  const bool has_denormal = x.lo < normal && x.hi > -normal && (x.lo != 0 || x.hi != 0);
  return has_denormal ? either_zero(hull(x, point(0))) : x;
}

Interval rounded(const Interval& x, DType dtype) {
  if (!has_numbers(x)) return x;
  const Real lo = round_to(x.lo, dtype);
  return {lo, is_point(x) ? lo : round_to(x.hi, dtype), x.nan};
}

Interval maybe_rounded(const Interval& x, DType dtype) {
  const Interval computed = hull(x, rounded(x, compute_dtype(dtype)));
  return dtype == compute_dtype(dtype) ? computed : hull(computed, rounded(computed, dtype));
}

Interval with_error(const Interval& x, Real ulps, DType dtype) {
  if (!has_numbers(x)) return x;
  const auto margin = [&](Real end) {
    if (end == 0 || std::isinf(end)) return Real{0};
    // Just below a power of two, the erring result may lie where units are twice as large.
    return ulps * ulp(std::abs(end) + ulps * ulp(end, dtype), dtype);
  };
  return either_zero({x.lo - margin(x.lo), x.hi + margin(x.hi), x.nan});
}

Interval with_absolute_error(const Interval& x, Real error) {
  return has_numbers(x) ? either_zero({x.lo - error, x.hi + error, x.nan}) : x;
}

Interval neg(const Interval& x) { return {-x.hi, -x.lo, x.nan}; }

Interval abs(const Interval& x) {
  if (!has_numbers(x)) return x;
  return {touches_zero(x) ? 0 : std::min(std::abs(x.lo), std::abs(x.hi)), magnitude(x), x.nan};
}

Interval add(const Interval& a, const Interval& b) {
  if (!is_finite(a) || !is_finite(b) || (is_point(a) && is_point(b)))
    return over_corners(a, b, exact_sum);
  return {exact_sum(a.lo, b.lo).lo, exact_sum(a.hi, b.hi).hi, false};
}

Interval sub(const Interval& a, const Interval& b) { return add(a, neg(b)); }

Interval mul(const Interval& a, const Interval& b) {
  // Where neither holds a zero, the signs tell which two corners matter.
  if (is_finite(a) && is_finite(b) && a.lo < a.hi && b.lo < b.hi && !touches_zero(a) &&
      !touches_zero(b)) {
    const Interval size{exact_product(abs(a).lo, abs(b).lo).lo,
                        exact_product(magnitude(a), magnitude(b)).hi, false};
    return (a.lo < 0) == (b.lo < 0) ? size : neg(size);
  }
  Interval out = over_corners(a, b, exact_product);
  out.nan = out.nan || (touches_zero(a) && !is_finite(b)) || (touches_zero(b) && !is_finite(a));
  return out;
}

Interval div(const Interval& a, const Interval& b, DType dtype) {
  if (!has_numbers(a) || !has_numbers(b)) return only_nan();
  const bool by_zero = is_point(b) && b.lo == 0 && !touches_zero(a);
  const bool has_normal_reciprocal =
      abs(b).lo >= smallest_normal(dtype) && magnitude(b) <= 1 / smallest_normal(dtype);
  if (!by_zero && !has_normal_reciprocal) return anything();
  const Interval quotient = over_corners(a, b, [](Real x, Real y) { return point(x / y); });
  return is_power_of_two(b) ? quotient : with_error(quotient, kDivisionUlps, dtype);
}

Interval sum(std::span<const Interval> terms, DType precision) {
  if (terms.empty()) return point(0);
  Interval total = point(0);
  Real mass = 0;
  Real count = 0;
  for (const Interval& term : terms) {
    if (!has_numbers(term)) return only_nan();
    total = add(total, term);
    if (!is_finite(total)) continue;
    mass += magnitude(term);
    count += magnitude(term) > 0 ? 1 : 0;
  }
  // No partial sum is larger than the mass. For integers that only tells whether one can wrap.
  if (!is_finite(total) || mass > highest(precision)) return anything();
  if (!is_float(precision)) return total;

  // If every term is a multiple of the mass's last place, so is every partial sum: none rounds.
  const Real unit = ulp(mass, precision);
  const bool never_rounds = std::all_of(terms.begin(), terms.end(), [&](const Interval& term) {
    return term.lo == term.hi && std::rint(term.lo / unit) == term.lo / unit;
  });
  if (never_rounds || count <= 2) return either_zero(total);

  // Each addition but the last errs by at most half a unit of a partial sum, which may itself have
  // grown by those errors. The reference rounds the last one.
  const Real additions = count - 2;
  const Real growth = additions * ulp(1, precision) / 2;
  if (growth > 0.5L) return anything();
  const Real largest = mass / (1 - growth);
  if (largest > highest(precision)) return anything();
  const Real flushed = smallest_normal(compute_dtype(precision));
  return with_absolute_error(total, additions * (ulp(largest, precision) / 2 + flushed));
}

Interval maximum(const Interval& a, const Interval& b) {
  if (!has_numbers(a) || !has_numbers(b)) return only_nan();
  const Interval out{last(a.lo, b.lo), last(a.hi, b.hi), a.nan || b.nan};
  const bool zeros_differ =
      (contains(a, 0.0L) && contains(b, -0.0L)) || (contains(a, -0.0L) && contains(b, 0.0L));
  return zeros_differ ? either_zero(out) : out;
}

Interval minimum(const Interval& a, const Interval& b) { return neg(maximum(neg(a), neg(b))); }

Interval less(const Interval& a, const Interval& b) {
  return truth(a.nan || b.nan || a.hi >= b.lo, a.lo < b.hi);
}

Interval less_equal(const Interval& a, const Interval& b) {
  return truth(a.nan || b.nan || a.hi > b.lo, has_numbers(a) && has_numbers(b) && a.lo <= b.hi);
}

Interval equal(const Interval& a, const Interval& b) {
  return minimum(less_equal(a, b), less_equal(b, a));
}

Interval logical_not(const Interval& x) { return equal(x, point(0)); }

Interval nonzero(const Interval& x) { return logical_not(logical_not(x)); }

Interval select(const Interval& condition, const Interval& a, const Interval& b) {
  const Interval chosen = nonzero(condition);
  if (!is_point(chosen)) return hull(a, b);
  return chosen.lo != 0 ? a : b;
}

Interval increasing(Real (*function)(Real), const Interval& x, Real domain_start) {
  if (!has_numbers(x) || x.hi < domain_start) return only_nan();
  const bool leaves_domain = x.lo < domain_start;
  // The lower end of a domain that starts at zero is -0.
  return {function(leaves_domain ? std::copysign(domain_start, -1.0L) : x.lo), function(x.hi),
          x.nan || leaves_domain};
}

Interval wave(Real (*function)(Real), const Interval& x) {
  if (!has_numbers(x)) return x;
  if (!is_finite(x)) return anything();
  return with_absolute_error(point(function((x.lo + x.hi) / 2)), (x.hi - x.lo) / 2);
}

}  // namespace viewfuzz::interval
