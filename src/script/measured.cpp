#include "script/measured.h"

#include <cmath>

namespace viewfuzz {
namespace {

// A compiler may be this many times as far from eager as the farthest sample.
constexpr Real kSampleFactor = 4;

}  // namespace

ExpectedTensor measured_envelope(DType dtype, const Shape& shape, const Bytes& eager, double spread,
                                 Strictness strictness) {
  const DType part = part_of(dtype);
  ExpectedTensor expected{dtype, shape, std::vector<Bound>(eager.size() / size_of(part)),
                          spread > 0};
  for (std::size_t i = 0; i < expected.bounds.size() && std::isfinite(spread); ++i) {
    const std::uint64_t bits = bits_at(eager.data(), i, part);
    const Real value = decode(bits, part);
    Interval range = interval::point(value);
    if (is_float(part) && spread > 0) {
      // Whether a result overflows, and which NaN it becomes, is itself a matter of rounding.
      range = std::isfinite(value)
                  ? interval::rounded(interval::with_absolute_error(range, kSampleFactor * spread),
                                      part)
                  : interval::anything();
    }
    if (is_float(part) && strictness == Strictness::lenient) range = interval::either_zero(range);
    expected.bounds[i] =
        interval::is_point(range) ? Bound{bits, full_mask(part), range} : Bound{.range = range};
  }
  return expected;
}

double relative_width(const ExpectedTensor& expected) {
  Real width = 0;
  Real largest = 0;
  for (const Bound& bound : expected.bounds) {
    if (!interval::is_finite(bound.range)) continue;
    width = std::max(width, bound.range.hi - bound.range.lo);
    largest = std::max(largest, std::abs(bound.range.hi + bound.range.lo));
  }
  return largest > 0 ? static_cast<double>(width / largest) : 0;
}

}  // namespace viewfuzz
