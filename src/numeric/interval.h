// Interval arithmetic over floating-point values: the vocabulary of the op table's numeric rules.
//
// Each function returns a superset of the unrounded results over all values of its operands. Zeros
// are signed, with -0 just below +0.
#pragma once

#include <cmath>
#include <span>

#include "numeric/number.h"

namespace viewfuzz {

// The values from lo to hi, and every NaN if `nan` is set. lo > hi holds no number.
struct Interval {
  Real lo = -kInfinity;
  Real hi = kInfinity;
  bool nan = true;
};

struct ComplexInterval {
  Interval re;
  Interval im;
};

namespace interval {

inline Interval anything() { return {}; }
inline Interval only_nan() { return {kInfinity, -kInfinity, true}; }
Interval point(Real value);
Interval truth(bool may_be_false, bool may_be_true);

inline bool has_numbers(const Interval& x) { return x.lo <= x.hi; }
inline bool is_point(const Interval& x) {
  return !x.nan && x.lo == x.hi && (x.lo != 0 || std::signbit(x.lo) == std::signbit(x.hi));
}
inline bool is_finite(const Interval& x) {
  return !x.nan && std::isfinite(x.lo) && std::isfinite(x.hi);
}
bool contains(const Interval& x, Real value);
inline bool touches_zero(const Interval& x) { return x.lo <= 0 && x.hi >= 0; }
Real magnitude(const Interval& x);

Interval hull(const Interval& a, const Interval& b);

// `x`, with both zeros if it holds one.
Interval either_zero(const Interval& x);

// `x`, with both zeros if it holds a denormal of `dtype`, which hardware may flush.
Interval maybe_flushed(const Interval& x, DType dtype);

// `x` unrounded, or rounded to the dtype that `dtype` computes in, to `dtype`, or to both.
Interval maybe_rounded(const Interval& x, DType dtype);

// `x` as it looks once stored in `dtype`.
Interval rounded(const Interval& x, DType dtype);

// `x`, widened by `ulps` units in the last place of `dtype` on both sides.
Interval with_error(const Interval& x, Real ulps, DType dtype);
Interval with_absolute_error(const Interval& x, Real error);

Interval neg(const Interval& x);
Interval abs(const Interval& x);
Interval add(const Interval& a, const Interval& b);
Interval sub(const Interval& a, const Interval& b);
Interval mul(const Interval& a, const Interval& b);

// Includes the error of hardware division in `dtype`, and of multiplying by a reciprocal instead.
Interval div(const Interval& a, const Interval& b, DType dtype);

// The terms added in any order, with every partial sum but the last rounded to `precision`.
Interval sum(std::span<const Interval> terms, DType precision);

// These propagate NaN, and may return either zero for a tie between zeros.
Interval maximum(const Interval& a, const Interval& b);
Interval minimum(const Interval& a, const Interval& b);

// Truth values are the intervals [0, 0], [1, 1] and [0, 1].
Interval less(const Interval& a, const Interval& b);
Interval less_equal(const Interval& a, const Interval& b);
Interval equal(const Interval& a, const Interval& b);
Interval logical_not(const Interval& x);
Interval nonzero(const Interval& x);
Interval select(const Interval& condition, const Interval& a, const Interval& b);

// A function that never decreases, and is NaN below `domain_start`.
Interval increasing(Real (*function)(Real), const Interval& x, Real domain_start = -kInfinity);

// A function whose slope never exceeds 1, like sin and cos.
Interval wave(Real (*function)(Real), const Interval& x);

}  // namespace interval
}  // namespace viewfuzz
