// A failure in a user's script as a repro, with the user's statements on top.
#pragma once

#include "script/reduce_script.h"

namespace viewfuzz {

// Its exit codes are those of render_repro(). With `overruled`, the environment's backend replaces
// the script's.
std::string render_script_repro(const ReducedScript& reduced, const Failure& failure,
                                const Environment& environment, bool overruled, double timeout);

}  // namespace viewfuzz
