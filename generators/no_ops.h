// Ops with arguments that make them do nothing, which a compiler wants to drop.
#pragma once

#include "ops/draw.h"

namespace viewfuzz {

// `* 1`, `+ 0`, a full slice, a cast to the same dtype, a cat of one tensor, and so on.
Op propose_no_op(Draw& draw);

}  // namespace viewfuzz
