// Envelopes for a call that the reference cannot follow: around eager's results, as wide as those
// move when each rounding is pushed.
#pragma once

#include "reference/elements.h"

namespace viewfuzz {

// `spread` is the farthest that an element moved.
ExpectedTensor measured_envelope(DType dtype, const Shape& shape, const Bytes& eager, double spread,
                                 Strictness strictness);

// Half the width of a float tensor's widest finite bound, over its largest magnitude.
double relative_width(const ExpectedTensor& expected);

}  // namespace viewfuzz
