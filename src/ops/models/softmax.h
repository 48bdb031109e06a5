// The envelope of softmax, which attention and the losses build on.
#pragma once

#include "ops/models/common.h"

namespace viewfuzz {

struct SoftmaxOptions {
  DType dtype = DType::float32;  // that the probabilities may be rounded to on their way
  bool takes_logarithm = false;
  bool is_safe = false;  // a row of nothing but -inf gives zeros, and not NaN
  Real score_error = 0;  // beyond the envelopes of the scores
};

Operand softmax_of(Numerics& d, const Operand& x, const Shape& dims, const SoftmaxOptions& options);

}  // namespace viewfuzz
