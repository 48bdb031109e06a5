// Arithmetic in which every step may err and round, so that an op's envelope is written as its
// formula: `x * sigmoid(x)`. Unlike interval::add() and its kin it never claims an exact result,
// and so it also holds for kernels that take the same steps in another order.
#pragma once

#include "numeric/interval.h"

namespace viewfuzz {

struct Approximate {
  Interval range;
  DType dtype = DType::float64;  // that steps may round to; the narrower of two operands' counts

  Approximate() = default;
  Approximate(const Interval& range, DType dtype) : range(range), dtype(dtype) {}
  Approximate(Real constant) : range(interval::point(constant)) {}  // implicit, for formulas
};

// The largest relative error of rounding to a dtype, and twice that of the dtype it computes in.
Real roundoff(DType dtype);
Real epsilon(DType dtype);

// `x` times any factor from 1 - error to 1 + error.
Interval with_relative_error(const Interval& x, Real error);

Approximate operator-(const Approximate& x);
Approximate operator+(const Approximate& a, const Approximate& b);
Approximate operator-(const Approximate& a, const Approximate& b);
Approximate operator*(const Approximate& a, const Approximate& b);
Approximate operator/(const Approximate& a, const Approximate& b);

// Truth values, as from interval::less().
Interval operator<(const Approximate& a, const Approximate& b);
Interval operator<=(const Approximate& a, const Approximate& b);

namespace approximate {

// The unrounded result of one step, with `ulps` of error in the dtype that it is computed in.
Approximate step(const Interval& exact, DType dtype, Real ulps = 1);

// With an absolute error of so many epsilons.
Approximate blurred(const Approximate& x, Real epsilons);

Approximate where(const Interval& condition, const Approximate& a, const Approximate& b);

// `above` where a is greater than b, and `below` where it is less. At a tie it is anything between
// them, as a derivative is at a kink.
Approximate kink(const Approximate& a, const Approximate& b, const Approximate& above,
                 const Approximate& below);

// The same, but a tie that no rounding can break gets `otherwise`. It is for the activations whose
// backward op settles that, in the same way in every release.
Approximate beyond(const Approximate& a, const Approximate& b, const Approximate& above,
                   const Approximate& otherwise);

Approximate abs(const Approximate& x);
Approximate max(const Approximate& a, const Approximate& b);
Approximate min(const Approximate& a, const Approximate& b);
Approximate square(const Approximate& x);

// A math library's function that only rises or only falls from `low` to `high`, and is NaN outside.
Approximate monotone(Real (*function)(Real), const Approximate& x, Real low = -kInfinity,
                     Real high = kInfinity);

Approximate exp(const Approximate& x);
Approximate log(const Approximate& x);
Approximate log1p(const Approximate& x);
Approximate sqrt(const Approximate& x);
Approximate rsqrt(const Approximate& x);
Approximate sin(const Approximate& x);
Approximate cos(const Approximate& x);
Approximate tanh(const Approximate& x);
Approximate erf(const Approximate& x);
Approximate sigmoid(const Approximate& x);
Approximate pow(const Approximate& base, const Approximate& exponent);

}  // namespace approximate
}  // namespace viewfuzz
