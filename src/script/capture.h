// Turns the trace of a script's call into a program.
#pragma once

#include "target/script_call.h"

namespace viewfuzz {

// An op is taken from the table where that has a spelling of it, and is passed through otherwise.
// The program has the call's inputs and outputs in their order. Throws InvalidProgram, with the
// reason, if there is none.
Program capture(const ScriptCall& seen);

}  // namespace viewfuzz
