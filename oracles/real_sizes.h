// Judges a run at real sizes, of which the worker sends only the elements that differ most.
#pragma once

#include "oracles/verdict.h"

namespace viewfuzz {

// Each element must be eager's, give or take what the worker has measured that rounding can do.
// Aliasing and the sign of a zero are left to small programs. `small` is the reference's answer
// at the small sizes.
Verdict make_real_size_verdict(const Program& program, const Expectation& small,
                               const Observation& observation, const Backend& backend);

}  // namespace viewfuzz
