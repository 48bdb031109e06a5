#include "generators/inputs.h"

#include <algorithm>
#include <cmath>

#include "numeric/number.h"

namespace viewfuzz {
namespace {

constexpr std::int64_t kMostInputElements = 400;

std::int64_t random_size(Random& random) {
  if (random.chance(0.012)) return 0;
  if (random.chance(0.14)) return random.one_of({9, 16, 17, 24, 32, 33, 48, 65, 70, 129});
  return random.one_of({1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 4, 5, 6, 7, 8, 8});
}

enum class Style : std::uint8_t {
  dyadic,  // few significant bits, so sums and products are exact
  full,    // every bit in use, so rounding and bitcasts matter
  edges,   // dyadic, with the values at the ends of the dtype mixed in
};

Real random_integer(Random& random, DType dtype, Style style) {
  if (is_bool(dtype)) return static_cast<Real>(random.between(0, 1));
  if (style == Style::full) return decode(random.bits() & full_mask(dtype), dtype);
  if (style == Style::edges && random.chance(0.3)) {
    return random.one_of({lowest(dtype), highest(dtype), highest(dtype) - 1, Real{0}});
  }
  const std::int64_t limit = size_of(dtype) == 1 ? 11 : 60;
  return static_cast<Real>(info(dtype).is_signed ? random.between(-limit, limit)
                                                 : random.between(0, 2 * limit));
}

Real random_float(Random& random, DType dtype, Style style) {
  if (style == Style::full) return static_cast<Real>(random.fraction() * 16 - 8);
  if (is_float8(dtype)) return static_cast<Real>(random.between(-7, 7)) / 2;
  if (style == Style::edges && random.chance(0.1))
    return random.one_of({0x1p-14L, 0x1p15L, -1.0L, 2.5L, -0.5L});
  if (style == Style::edges && random.chance(0.2)) {
    return random.one_of({0.0L, 0.0L, -0.0L, 1.0L, kInfinity, -kInfinity, highest(dtype),
                          std::numeric_limits<Real>::quiet_NaN()});
  }
  const std::int64_t limit = info(dtype).precision < 12 ? 15 : 60;
  const Real magnitude = static_cast<Real>(random.between(1, limit)) / 4;
  return random.chance(0.3) ? -magnitude : magnitude;
}

}  // namespace

Shape random_shape(Random& random) {
  while (true) {
    Shape shape(random.one_of({0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4}));
    for (std::int64_t& size : shape) size = random_size(random);
    if (numel(shape) <= kMostInputElements) return shape;
  }
}

Shape random_large_shape(Random& random) {
  const auto odd = random.one_of({0, 0, 1, 3});
  return random.one_of<Shape>({{16384 + odd},
                               {1, 16384 + odd},
                               {2, 9000 + odd},
                               {9000 + odd, 3},
                               {128 + odd, 130},
                               {1100 + odd, 5, 5},
                               {8, 2048 + odd},
                               {600, 33}});
}

Placement random_placement(Random& random, DType dtype, const Shape& shape) {
  Layout layout = contiguous_layout(dtype, shape);
  if (random.chance(0.6) || numel(shape) == 0) return {layout, numel(shape)};

  std::vector<std::size_t> innermost_first;
  for (std::size_t dim = shape.size(); dim-- > 0;) innermost_first.push_back(dim);
  if (shape.size() >= 2 && random.chance(0.45)) {
    const auto last = std::ssize(shape) - 1;
    const std::int64_t first = random.between(0, last - 1);
    std::swap(innermost_first[first], innermost_first[random.between(first + 1, last)]);
  }
  // channels_last
  if (shape.size() >= 4 && random.chance(0.4)) {
    std::erase(innermost_first, 1);
    innermost_first.insert(innermost_first.begin(), 1);
  }
  std::int64_t stride = 1;
  for (const std::size_t dim : innermost_first) {
    if (random.chance(0.15)) stride *= 2;
    layout.strides[dim] = random.chance(0.04) ? 0 : stride;
    stride *= shape[dim] + (random.chance(0.15) ? random.between(1, 2) : 0);
  }
  if (random.chance(0.5)) layout.offset = random.one_of({1, 2, 3, 4, 8});
  return {layout, extent(layout) + random.between(0, 2)};
}

std::optional<Layout> random_overlap(Random& random, DType dtype, const Shape& shape,
                                     const Buffer& buffer) {
  Layout layout = random_placement(random, dtype, shape).layout;
  layout.offset = 0;
  const std::int64_t bytes = std::ssize(buffer.data);
  const std::int64_t slack = bytes / size_of(dtype) - extent(layout);
  if (bytes == 0 || bytes % size_of(dtype) != 0 || slack < 0) return std::nullopt;
  layout.offset = random.between(0, slack);
  return layout;
}

Buffer random_buffer(Random& random, DType dtype, std::int64_t elements) {
  const DType part = part_of(dtype);
  const Style style = random.chance(0.6)   ? Style::dyadic
                      : random.chance(0.8) ? Style::full
                                           : Style::edges;
  return filled_buffer(random, dtype, elements, [=](Random& from, std::int64_t /*index*/) {
    return is_float(part) ? random_float(from, part, style) : random_integer(from, part, style);
  });
}

Buffer filled_buffer(Random& random, DType dtype, std::int64_t elements, const Fill& fill) {
  constexpr std::int64_t large = 4096;
  constexpr std::int64_t period = 61;  // a prime, so that no row repeats soon
  const DType part = part_of(dtype);
  Buffer buffer{dtype, {}};
  const auto numbers =
      static_cast<std::int64_t>((elements > large ? period : elements) * parts_in(dtype));
  for (std::int64_t i = 0; i < numbers; ++i)
    append_bits(buffer.data, encode(fill(random, i), part), part);
  return elements > large ? repeated(buffer, elements) : buffer;
}

Fill small_numbers(DType dtype) {
  return [=](Random& random, std::int64_t /*index*/) {
    return static_cast<Real>(is_bool(dtype) ? random.between(0, 1)
                                            : random.between(info(dtype).is_signed ? -2 : 0, 3));
  };
}

Buffer random_bytes(Random& random, DType dtype, std::int64_t elements) {
  Buffer buffer{dtype, Bytes(elements * size_of(dtype))};
  for (std::uint8_t& byte : buffer.data) byte = static_cast<std::uint8_t>(random.bits());
  return buffer;
}

Arg random_scalar(Random& random, DType dtype) {
  if (is_bool(dtype)) return random.chance(0.5);
  if (is_complex(dtype) && random.chance(0.4)) {
    return std::complex<double>{random.one_of({0.0, 1.0, 2.0, -0.5}),
                                random.one_of({1.0, -1.0, 2.0})};
  }
  if (random.chance(is_inexact(dtype) ? 0.6 : 0.08)) {
    const double value = random.one_of({0.5, 0.5, 0.25, 1.5, 2.0, 3.0, 0.1, 7.3});
    return info(dtype).is_signed && random.chance(0.25) ? -value : value;
  }
  if (is_integer(dtype) && random.chance(0.15)) {
    return std::min(random.one_of<std::int64_t>({15, 15, 127, 240, 255, 0x7f80}),
                    static_cast<std::int64_t>(std::min(highest(dtype), highest(DType::int32))));
  }
  const auto value = random.one_of<std::int64_t>({1, 2, 2, 3, 3, 4, 5, 7, 8});
  return info(dtype).is_signed && random.chance(0.2) ? -value : value;
}

}  // namespace viewfuzz
