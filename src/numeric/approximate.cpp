#include "numeric/approximate.h"

#include <algorithm>
#include <cmath>

namespace viewfuzz {
namespace {

namespace iv = interval;

// Above what libm, Sleef and CUDA's libdevice document for any of the functions here.
constexpr Real kLibraryUlps = 8;

// Vectorized kernels have an exp that gives up accuracy for speed.
constexpr Real kFastExpUlps = 20;

DType narrower(const Approximate& a, const Approximate& b) {
  return size_of(a.dtype) <= size_of(b.dtype) ? a.dtype : b.dtype;
}

}  // namespace

Real roundoff(DType dtype) { return ulp(1, dtype) / 2; }
Real epsilon(DType dtype) { return ulp(1, compute_dtype(dtype)); }

Interval with_relative_error(const Interval& x, Real error) {
  if (!iv::has_numbers(x) || error == 0) return x;
  if (error >= 1) return iv::anything();
  return {x.lo * (x.lo > 0 ? 1 - error : 1 + error), x.hi * (x.hi > 0 ? 1 + error : 1 - error),
          x.nan};
}

Approximate operator-(const Approximate& x) { return {iv::neg(x.range), x.dtype}; }

Approximate operator+(const Approximate& a, const Approximate& b) {
  return approximate::step(iv::add(a.range, b.range), narrower(a, b));
}

Approximate operator-(const Approximate& a, const Approximate& b) { return a + -b; }

Approximate operator*(const Approximate& a, const Approximate& b) {
  return approximate::step(iv::mul(a.range, b.range), narrower(a, b));
}

Approximate operator/(const Approximate& a, const Approximate& b) {
  const DType dtype = narrower(a, b);
  return approximate::step(iv::div(a.range, b.range, compute_dtype(dtype)), dtype);
}

Interval operator<(const Approximate& a, const Approximate& b) {
  return iv::less(a.range, b.range);
}

Interval operator<=(const Approximate& a, const Approximate& b) {
  return iv::less_equal(a.range, b.range);
}

namespace approximate {

Approximate step(const Interval& exact, DType dtype, Real ulps) {
  const DType precision = compute_dtype(dtype);
  Interval erring = iv::with_error(exact, ulps, precision);
  // In another order of the steps, this one may overflow.
  const Real nearly_too_large = highest(precision) / 16;
  if (iv::has_numbers(erring) && erring.hi > nearly_too_large) erring.hi = kInfinity;
  if (iv::has_numbers(erring) && erring.lo < -nearly_too_large) erring.lo = -kInfinity;
  return {iv::maybe_flushed(iv::maybe_rounded(erring, dtype), precision), dtype};
}

Approximate blurred(const Approximate& x, Real epsilons) {
  return {iv::with_absolute_error(x.range, epsilons * epsilon(x.dtype)), x.dtype};
}

Approximate where(const Interval& condition, const Approximate& a, const Approximate& b) {
  return {iv::select(condition, a.range, b.range), narrower(a, b)};
}

Approximate beyond(const Approximate& a, const Approximate& b, const Approximate& above,
                   const Approximate& otherwise) {
  if (a.range.nan || b.range.nan) return {};
  // The backward pass may see the operand as it was saved, and so rounded.
  const DType dtype = a.dtype;
  return where(iv::less(iv::maybe_rounded(b.range, dtype), iv::maybe_rounded(a.range, dtype)),
               above, otherwise);
}

Approximate kink(const Approximate& a, const Approximate& b, const Approximate& above,
                 const Approximate& below) {
  if (a.range.nan || b.range.nan) return {};
  const Approximate seen{iv::maybe_rounded(a.range, a.dtype), a.dtype};
  const Approximate border{iv::maybe_rounded(b.range, a.dtype), a.dtype};
  return where(iv::hull(border < seen, border <= seen), above, below);
}

Approximate abs(const Approximate& x) { return {iv::abs(x.range), x.dtype}; }

Approximate max(const Approximate& a, const Approximate& b) {
  return {iv::maximum(a.range, b.range), narrower(a, b)};
}

Approximate min(const Approximate& a, const Approximate& b) { return -max(-a, -b); }

Approximate square(const Approximate& x) { return abs(abs(x) * abs(x)); }

Approximate monotone(Real (*function)(Real), const Approximate& x, Real low, Real high) {
  const Interval& range = x.range;
  if (!iv::has_numbers(range) || range.hi < low || range.lo > high)
    return {iv::only_nan(), x.dtype};
  Interval out = iv::hull(iv::point(function(std::max(range.lo, low))),
                          iv::point(function(std::min(range.hi, high))));
  out.nan = out.nan || range.nan || range.lo < low || range.hi > high;
  return step(out, x.dtype, kLibraryUlps);
}

// The GPU takes 2 to the power of x * log2(e), so the product's rounding error grows with x.
Approximate exp(const Approximate& x) {
  constexpr Real saturated = 800;
  const Real ulps = kFastExpUlps + 2 * std::min(iv::magnitude(x.range), saturated);
  Approximate out = step(iv::increasing(expl, x.range), x.dtype, ulps);
  // A fast exp gives up a little before the denormals begin.
  if (out.range.lo < 4 * smallest_normal(compute_dtype(x.dtype))) out.range.lo = -0.0L;
  return out;
}

Approximate log(const Approximate& x) { return monotone(logl, x, 0); }
Approximate log1p(const Approximate& x) { return monotone(log1pl, x, -1); }
Approximate sqrt(const Approximate& x) { return monotone(sqrtl, x, 0); }

Approximate rsqrt(const Approximate& x) {
  if (iv::contains(x.range, -0.0L)) return {iv::anything(), x.dtype};
  return monotone([](Real value) { return 1 / std::sqrt(value); }, x, 0);
}

Approximate sin(const Approximate& x) {
  return step(iv::wave(sinl, x.range), x.dtype, kLibraryUlps);
}

Approximate cos(const Approximate& x) {
  return step(iv::wave(cosl, x.range), x.dtype, kLibraryUlps);
}

// Kernels compute these two from exp, with errors that are absolute.
Approximate tanh(const Approximate& x) { return blurred(monotone(tanhl, x), 4); }
Approximate erf(const Approximate& x) { return blurred(monotone(erfl, x), 8); }

Approximate sigmoid(const Approximate& x) {
  const Approximate tail = exp({iv::neg(x.range), compute_dtype(x.dtype)});
  if (!iv::has_numbers(tail.range)) return {iv::only_nan(), x.dtype};
  Interval out{1 / (1 + tail.range.hi), 1 / (1 + tail.range.lo), tail.range.nan};
  if (out.lo < 4 * smallest_normal(compute_dtype(x.dtype))) out.lo = 0;
  return step(out, x.dtype, kLibraryUlps);
}

Approximate pow(const Approximate& base, const Approximate& exponent) {
  const DType dtype = narrower(base, exponent);
  const Interval& x = base.range;
  const Interval& n = exponent.range;
  const bool is_whole = iv::is_point(n) && std::rint(n.lo) == n.lo;
  if (!iv::is_finite(x) || !iv::is_finite(n) || (iv::touches_zero(x) && n.lo <= 0))
    return {iv::anything(), dtype};
  if (x.lo < 0 && !is_whole)
    return {x.hi < 0 && n.hi < std::ceil(n.lo) ? iv::only_nan() : iv::anything(), dtype};
  Interval out = iv::touches_zero(x) ? iv::point(0) : iv::point(std::pow(x.lo, n.lo));
  for (const Real a : {x.lo, x.hi}) {
    for (const Real b : {n.lo, n.hi}) out = iv::hull(out, iv::point(std::pow(a, b)));
  }
  // It may be a chain of products, each rounded to the dtype, or exp(n * log(x)).
  const Real logarithm = std::abs(std::log(iv::magnitude(out)));
  const Real chain = std::min<Real>(iv::magnitude(n), 4) * roundoff(dtype);
  const Real ulps = kLibraryUlps + 2 * iv::magnitude(n) + 2 * std::min<Real>(logarithm, 800);
  return step(with_relative_error(out, chain), dtype, ulps);
}

}  // namespace approximate
}  // namespace viewfuzz
