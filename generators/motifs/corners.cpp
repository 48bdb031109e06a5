// Single ops on edge cases: empty and 0-dim tensors, signed zeros, and the limits of a dtype. Such
// a bug needs one particular op, so all ops are equally likely here, and a program tries several.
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

// Two inputs of one shape, so that a binary op on the one that is returned mostly takes the other.
Operand corner_inputs(MotifWriter& m, DTypeFilter allowed) {
  const DType dtype = m.draw.dtype(allowed);
  const DType other = m.random.chance(0.6) ? dtype : m.draw.dtype(is_any);
  const double draw = m.random.fraction();
  if (draw < 0.35) return m.draw.add_random_input(dtype, degenerate_shape(m.random));
  const Shape shape = m.random.one_of<Shape>({{24}, {70}, {3, 8, 32}, {9, 17}});
  if (draw < 0.5 && is_float(dtype) && !is_float8(dtype)) {
    // Each quotient is a whole number.
    const auto divisor = [](std::int64_t index) { return static_cast<Real>(index % 61 + 1); };
    m.input(dtype, shape, [=](Random& /*from*/, std::int64_t index) { return divisor(index); });
    return m.input(dtype, shape, [=](Random& from, std::int64_t index) {
      return divisor(index) *
             static_cast<Real>(from.between(1, info(dtype).precision > 11 ? 60 : 4));
    });
  }
  m.input(other, shape, extreme_numbers(m.random, other));
  return m.input(dtype, shape, extreme_numbers(m.random, dtype));
}

void write_corners(MotifWriter& m, bool of_models) {
  const Operand x = corner_inputs(m, of_models ? is_arithmetic_float : is_any);
  for (int count = 0; count < kOpsAtACorner; ++count) {
    // A compiler treats an input, a temporary and a no-op's result differently.
    const Operand source =
        m.random.chance(0.3) ? m.any_op(m.random.one_of({Family::copy, Family::arithmetic}), x) : x;
    const Operand result = m.uniformly_chosen_op(source, of_models);
    if (m.random.chance(0.15)) m.any_op(Family::arithmetic, result);
  }
}

}  // namespace

void corners(MotifWriter& m) { write_corners(m, false); }
void model_corners(MotifWriter& m) { write_corners(m, true); }

}  // namespace viewfuzz
