// Turns the trace of a script's call into a program.
#pragma once

#include "target/script_call.h"

namespace viewfuzz {

// Each op becomes its equivalent in the op table if there is one, and a pass-through op otherwise.
// The program has the call's inputs and outputs in their order. Throws InvalidProgram, with the
// reason, if the call cannot be expressed as a program.
Program capture(const ScriptCall& seen);

}  // namespace viewfuzz
