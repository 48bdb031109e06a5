#include "reference/expectation.h"

namespace viewfuzz {
namespace {

constexpr Real kCheckedUlps = 8;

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

void Coverage::add(const ExpectedTensor& tensor) {
  const DType part = part_of(tensor.dtype);
  const std::size_t parts = parts_in(tensor.dtype);
  for (std::size_t i = 0; i < tensor.bounds.size(); i += parts) {
    ++total;
    const Bound& first = tensor.bounds[i];
    if (first.mask != 0 || first.range.lo > -kInfinity || first.range.hi < kInfinity) ++bounded;
    if (is_checked(tensor.bounds[i], part) && is_checked(tensor.bounds[i + parts - 1], part))
      ++checked;
  }
}

Coverage output_coverage(const Expectation& expectation) {
  return coverage_of(expectation, [](const ExpectedTensor& /*output*/) { return true; });
}

Coverage float_arithmetic_coverage(const Expectation& expectation) {
  return coverage_of(expectation, [](const ExpectedTensor& output) {
    return output.from_float_arithmetic && is_inexact(output.dtype);
  });
}

}  // namespace viewfuzz
