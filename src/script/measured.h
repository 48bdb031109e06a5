// Envelopes for a call that the reference cannot follow: around eager's results, as wide as those
// move when each rounding is pushed.
#pragma once

#include "reference/elements.h"
#include "target/script_call.h"

namespace viewfuzz {

// A bound for each number in `eager`, which may be any selection of a tensor's elements.
std::vector<Bound> measured_bounds(DType dtype, const Bytes& eager, const Spread& spread,
                                   Strictness strictness);

// How far those let an element be from eager's, as a share of the tensor's largest magnitude.
double relative_width(const Spread& spread);

}  // namespace viewfuzz
