#include "script/measured.h"

#include <cmath>

namespace viewfuzz {
namespace {

// A compiler may be this many times as far from eager as the farthest sample.
constexpr double kSampleFactor = 4;

Interval around(Real value, DType part, const Spread& spread) {
  if (!std::isfinite(value))
    return spread.overflows ? interval::anything() : interval::point(value);
  if (spread.distance == 0) return interval::point(value);
  return interval::rounded(
      interval::with_absolute_error(interval::point(value), kSampleFactor * spread.distance), part);
}

}  // namespace

std::vector<Bound> measured_bounds(DType dtype, const Bytes& eager, const Spread& spread,
                                   Strictness strictness) {
  const DType part = part_of(dtype);
  std::vector<Bound> bounds(eager.size() / size_of(part));
  for (std::size_t i = 0; i < bounds.size() && std::isfinite(spread.distance); ++i) {
    const std::uint64_t bits = bits_at(eager.data(), i, part);
    const Real value = decode(bits, part);
    Interval range = is_float(part) ? around(value, part, spread) : interval::point(value);
    if (is_float(part) && strictness == Strictness::lenient) range = interval::either_zero(range);
    bounds[i] =
        interval::is_point(range) ? Bound{bits, full_mask(part), range} : Bound{.range = range};
  }
  return bounds;
}

double relative_width(const Spread& spread) {
  return spread.largest > 0 && std::isfinite(spread.distance)
             ? kSampleFactor * spread.distance / spread.largest
             : 0;
}

}  // namespace viewfuzz
