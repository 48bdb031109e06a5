// Envelopes by measurement, for what has no rule. The computation is run again with its roundings
// perturbed, and a compiler may be some times as far from eager as those runs were.
#pragma once

#include "reference/expectation.h"

namespace viewfuzz {

// Eager's value, give or take `error`. An integer is exact if the error is 0, and otherwise
// anything. An infinity or a NaN is exact too, unless rounding may be what made it one.
Interval measured_envelope(Real value, Real error, DType part, bool may_overflow);

// One of eager's tensors, and how far it moved in the noise runs of a script's call.
struct MeasuredTensor {
  DType dtype = DType::float32;
  Shape shape;
  Bytes data;           // may be only the elements at `places`, or empty; only these get bounds
  double distance = 0;  // of the element that moved most; infinite if the tensor may be anything
  bool may_overflow = false;
  std::vector<std::int64_t> places;
};

struct MeasuredCall {
  std::vector<MeasuredTensor> outputs;
  std::vector<MeasuredTensor> buffers;
  std::vector<MeasuredTensor> gradients;
};

// A compiler may be this many times as far from eager as the farthest noise run.
inline constexpr double kNoiseRunFactor = 4;

}  // namespace viewfuzz
