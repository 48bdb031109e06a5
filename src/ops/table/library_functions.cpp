// Functions that each math library approximates in its own way. Every error bound here is the
// largest that libm, Sleef, CUDA's libdevice or Inductor's own formula may have.
#include <cmath>

#include "ops/models/functions.h"

namespace viewfuzz {
namespace {

namespace iv = interval;
namespace ap = approximate;

// The GPU takes 2 to the power of x * log2(e), so the product's rounding error grows with x.
Interval exponential(const Interval& x, DType precision) {
  constexpr Real saturated = 800;
  const Real ulps = 3 + 1.25L * std::min(iv::magnitude(x), saturated);
  return iv::with_error(iv::increasing(expl, x), ulps, precision);
}

Interval square_root(const RealOperands& x) {
  return iv::with_error(iv::increasing(sqrtl, x[0], 0), 1.5, x.precision);
}

Interval sigmoid(const RealOperands& x) {
  const Interval sum = iv::add(iv::point(1), exponential(iv::neg(x[0]), x.precision));
  return iv::div(iv::point(1), iv::maybe_rounded(sum, x.precision), x.precision);
}

Interval tangent(const RealOperands& x) {
  const bool between_poles =
      iv::is_finite(x[0]) && x[0].hi - x[0].lo < 1 && std::cos(x[0].lo) * std::cos(x[0].hi) > 0;
  return between_poles ? iv::with_error(iv::increasing(tanl, x[0]), 4.5, x.precision)
                       : iv::anything();
}

// Some releases compute 2 * sigmoid(2x) - 1, whose error is absolute.
Interval hyperbolic_tangent(const RealOperands& x) {
  return iv::with_absolute_error(iv::increasing(tanhl, x[0]), 2 * ulp(1, x.precision));
}

OpInfo function(std::string_view name, const Formula& formula, Derivative derivative) {
  return {.schema = cat("aten::", name),
          .parameters = "Tensor self",
          .weight = 0.3,
          .rule = {.kind = Rule::Kind::pointwise,
                   .formula = formula,
                   .slope = slope_of(formula, derivative)},
          .propose = [](Draw& draw) { return Args{draw.tensor(is_real)}; }};
}

}  // namespace

std::vector<OpInfo> library_function_ops() {
  return {
      function(
          "reciprocal",
          [](const RealOperands& x) { return iv::div(iv::point(1), x[0], x.precision); },
          [](const At& x) { return -ap::square(x.y); }),
      function("sqrt", square_root, [](const At& x) { return 1 / (2 * x.y); }),
      function(
          "exp", [](const RealOperands& x) { return exponential(x[0], x.precision); },
          [](const At& x) { return x.y; }),
      function(
          "log",
          [](const RealOperands& x) {
            return iv::with_error(iv::increasing(logl, x[0], 0), 2.5, x.precision);
          },
          [](const At& x) { return 1 / x[0]; }),
      function(
          "sin",
          [](const RealOperands& x) {
            return iv::with_error(iv::wave(sinl, x[0]), 3.5, x.precision);
          },
          [](const At& x) { return ap::cos(x[0]); }),
      function(
          "cos",
          [](const RealOperands& x) {
            return iv::with_error(iv::wave(cosl, x[0]), 3.5, x.precision);
          },
          [](const At& x) { return -ap::sin(x[0]); }),
      function("tan", tangent, [](const At& x) { return 1 + ap::square(x.y); }),
      function("tanh", hyperbolic_tangent, [](const At& x) { return 1 - ap::square(x.y); }),
      function("sigmoid", sigmoid, [](const At& x) { return (1 - x.y) * x.y; }),
  };
}

}  // namespace viewfuzz
