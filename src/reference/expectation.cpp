#include "reference/expectation.h"

namespace viewfuzz {
namespace {

constexpr Real kCheckedUlps = 8;

constexpr Real kSlightError = 1e-3;
constexpr Real kSlightErrorIn16Bits = 0.03;

constexpr double kLeastBounded = 0.85;
constexpr double kLeastSensitive = 0.5;

bool is_narrow(const Bound& bound, DType part) {
  return is_exact(bound, part) || (is_float(part) && (interval::is_finite(bound.range) ||
                                                      !interval::has_numbers(bound.range)));
}

Coverage coverage_of(const Expectation& expectation, bool (*counts)(const ExpectedTensor&)) {
  Coverage coverage;
  for (const ExpectedCall& call : expectation) {
    for (const auto* tensors : {&call.outputs, &call.gradients}) {
      for (const ExpectedTensor& tensor : *tensors) {
        if (counts(tensor)) coverage.add(tensor);
      }
    }
  }
  return coverage;
}

}  // namespace

bool allows(const Bound& bound, std::uint64_t bits, DType part) {
  return (bits & bound.mask) == bound.bits &&
         (!is_float(part) || interval::contains(bound.range, decode(bits, part)));
}

bool is_checked(const Bound& bound, DType part) {
  if (is_exact(bound, part)) return true;
  return is_float(part) && !bound.range.nan &&
         steps_between(bound.range.lo, bound.range.hi, part) <= kCheckedUlps;
}

bool is_sensitive(const Bound& bound, DType part) {
  if (is_checked(bound, part)) return true;
  const Interval& range = bound.range;
  return is_float(part) && interval::is_finite(range) &&
         (range.hi - range.lo) / 2 <
             (size_of(part) > 2 ? kSlightError : kSlightErrorIn16Bits) * interval::abs(range).lo;
}

std::int64_t number_at(const ExpectedTensor& tensor, std::size_t bound) {
  const std::size_t parts = parts_in(tensor.dtype);
  return static_cast<std::int64_t>(
      tensor.places.empty() ? bound : tensor.places.at(bound / parts) * parts + bound % parts);
}

bool Coverage::shows_faults() const {
  const auto all = static_cast<double>(total);
  return static_cast<double>(narrow) >= kLeastBounded * all &&
         static_cast<double>(sensitive) >= kLeastSensitive * all;
}

bool Coverage::shows_slightest_faults() const { return fraction() >= kLeastBounded; }

void Coverage::add(const ExpectedTensor& tensor) {
  const DType part = part_of(tensor.dtype);
  const std::size_t parts = parts_in(tensor.dtype);
  for (std::size_t i = 0; i < tensor.bounds.size(); i += parts) {
    ++total;
    const Bound& first = tensor.bounds[i];
    if (first.mask != 0 || first.range.lo > -kInfinity || first.range.hi < kInfinity) ++bounded;
    if (is_checked(tensor.bounds[i], part) && is_checked(tensor.bounds[i + parts - 1], part))
      ++checked;
    const Bound& last = tensor.bounds[i + parts - 1];
    if (is_sensitive(first, part) && is_sensitive(last, part)) ++sensitive;
    if (is_narrow(first, part) && is_narrow(last, part)) ++narrow;
  }
}

Coverage output_coverage(const Expectation& expectation) {
  return coverage_of(expectation, [](const ExpectedTensor& /*output*/) { return true; });
}

bool is_from_float_arithmetic(const ExpectedTensor& output) {
  return output.from_float_arithmetic && is_inexact(output.dtype);
}

Coverage float_arithmetic_coverage(const Expectation& expectation) {
  return coverage_of(expectation, is_from_float_arithmetic);
}

}  // namespace viewfuzz
