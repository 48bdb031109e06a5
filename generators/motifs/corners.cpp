// Single ops at the corners of their domains. A fault there needs one op, one dtype and one odd
// size or value at once, so rare ops get the same chance as common ones, and a program tries
// several.
#include <cmath>

#include "generators/motif.h"

namespace viewfuzz {
namespace {

constexpr int kOpsAtACorner = 5;

Shape degenerate_shape(Random& random) {
  Shape shape(random.one_of({0, 1, 1, 2, 2, 3}));
  for (std::int64_t& size : shape) size = random.one_of({0, 0, 1, 1, 2, 3});
  return shape;
}

// Both zeros and the ends of the range, or powers of two from all over it.
Fill extreme_numbers(Random& random, DType dtype) {
  const DType part = part_of(dtype);
  if (is_float(part) && random.chance(0.4)) {
    const std::int64_t farthest = std::min(60, std::ilogb(highest(part)) / 2);
    return [=](Random& from, std::int64_t /*index*/) {
      return std::ldexp(from.one_of({1.0L, 1.0L, 1.5L, -1.25L}),
                        static_cast<int>(from.between(-farthest, farthest)));
    };
  }
  return [=](Random& from, std::int64_t /*index*/) {
    if (is_float(part)) return from.one_of({0.0L, -0.0L, -0.0L, 1.0L, -1.0L, 3.0L});
    return from.one_of<Real>({lowest(part), highest(part), 0, 1, is_bool(part) ? 0.0L : 2.0L});
  };
}

// Two inputs of one shape. A binary op mostly takes the second as the first one's partner.
Operand corner_inputs(Fragment& f) {
  const DType dtype = f.draw.dtype(is_any);
  const DType other = f.random.chance(0.6) ? dtype : f.draw.dtype(is_any);
  const double draw = f.random.fraction();
  if (draw < 0.35) return f.draw.add_random_input(dtype, degenerate_shape(f.random));
  const Shape shape = f.random.one_of<Shape>({{24}, {70}, {3, 8, 32}, {9, 17}});
  if (draw < 0.5 && is_float(dtype) && !is_float8(dtype)) {
    // Each quotient is a whole number.
    const auto divisor = [](std::int64_t index) { return static_cast<Real>(index % 61 + 1); };
    f.input(dtype, shape, [=](Random& /*from*/, std::int64_t index) { return divisor(index); });
    return f.input(dtype, shape, [=](Random& from, std::int64_t index) {
      return divisor(index) *
             static_cast<Real>(from.between(1, info(dtype).precision > 11 ? 60 : 4));
    });
  }
  f.input(other, shape, extreme_numbers(f.random, other));
  return f.input(dtype, shape, extreme_numbers(f.random, dtype));
}

}  // namespace

void corners(Fragment& f) {
  const Operand x = corner_inputs(f);
  for (int count = 0; count < kOpsAtACorner; ++count) {
    // A compiler treats an input, a temporary and a no-op's result differently.
    const Operand source =
        f.random.chance(0.3) ? f.any_op(f.random.one_of({Family::copy, Family::arithmetic}), x) : x;
    const Operand result = f.rare_op(source);
    if (f.random.chance(0.15)) f.any_op(Family::arithmetic, result);
  }
}

}  // namespace viewfuzz
