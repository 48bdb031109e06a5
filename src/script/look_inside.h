// Judges a call of a script piece by piece, and finds where it first goes wrong.
#pragma once

#include "script/judge_call.h"

namespace viewfuzz {

// A call of more ops is taken for a model.
inline constexpr std::int64_t kOpsOfAModel = 40;

// If rounding leaves a model's results so much room that a fault could hide there, each of its ops
// is judged from its own operands, which may change the verdict. With `locates`, a call that
// diverges gets the place of its first wrong value.
void look_inside(JudgedCall& judged, const ScriptCall& seen, CallProbe& probe, bool locates);

// "gelu in encoder.layer.0.intermediate", or the op alone.
std::string op_in_module(const SourcePlace& place);

}  // namespace viewfuzz
