// Recognises a hit on a known bug in a few compiles, without reducing it.
#pragma once

#include "judge/judge.h"
#include "triage/signature.h"

namespace viewfuzz {

// Both must hold: the pattern's ops fail in the pattern's way when they are taken out of the
// program, and the program passes once they are spelled in an equivalent way. The first alone could
// hide a second bug, and the second alone could be the respelling disturbing another.
bool is_explained_by(const Pattern& pattern, Judge& judge, const Program& program,
                     const std::string& symptom);

}  // namespace viewfuzz
