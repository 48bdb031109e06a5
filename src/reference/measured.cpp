#include "reference/measured.h"

#include <cmath>

#include "reference/expect.h"

namespace viewfuzz {
namespace {

ExpectedTensor expect_measured(const MeasuredTensor& tensor, Strictness strictness) {
  const DType part = part_of(tensor.dtype);
  std::vector<Bound> bounds(tensor.data.size() / size_of(part));
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const std::uint64_t bits = bits_at(tensor.data.data(), i, part);
    Interval range = measured_envelope(decode(bits, part), kNoiseRunFactor * tensor.distance, part,
                                       tensor.may_overflow);
    if (is_float(part) && interval::is_finite(range)) range = interval::rounded(range, part);
    if (is_float(part) && strictness == Strictness::lenient) range = interval::either_zero(range);
    bounds[i] =
        interval::is_point(range) ? Bound{bits, full_mask(part), range} : Bound{.range = range};
  }
  return {.dtype = tensor.dtype,
          .shape = tensor.shape,
          .bounds = std::move(bounds),
          .source = EnvelopeSource::noise_runs,
          .places = tensor.places};
}

}  // namespace

Interval measured_envelope(Real value, Real error, DType part, bool may_overflow) {
  if (!std::isfinite(error) || (!is_float(part) && error > 0) ||
      (!std::isfinite(value) && may_overflow))
    return interval::anything();
  const Interval exact = interval::point(value);
  return std::isfinite(value) && error > 0 ? interval::with_absolute_error(exact, error) : exact;
}

Expectation expect(const MeasuredCall& call, Strictness strictness) {
  Expectation expectation(1);
  for (const MeasuredTensor& tensor : call.outputs)
    expectation[0].outputs.push_back(expect_measured(tensor, strictness));
  for (const MeasuredTensor& tensor : call.buffers)
    expectation[0].buffers.push_back(expect_measured(tensor, strictness));
  for (const MeasuredTensor& tensor : call.gradients)
    expectation[0].gradients.push_back(expect_measured(tensor, strictness));
  return expectation;
}

}  // namespace viewfuzz
