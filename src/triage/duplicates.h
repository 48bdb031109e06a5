// Recognises a hit on a known bug in a few compiles, without reducing it.
#pragma once

#include "triage/judge.h"
#include "triage/signature.h"

namespace viewfuzz {

// Both must hold: the pattern's ops fail in the pattern's way when they are taken out of the
// program, and the program passes once they are spelled in an equivalent way. The first alone could
// hide a second bug, and the second alone could be the respelling disturbing another.
bool is_explained_by(const Pattern& pattern, Judge& judge, const Program& program,
                     const std::string& symptom);

// One op that goes wrong by itself, and so spoils a longer program.
struct Origin {
  Program program;
  Failure failure;
};

// Whether the symptom stays when each op is compiled in a graph of its own.
bool fails_op_by_op(Judge& judge, const Program& program, const std::string& symptom,
                    const std::string& backend);

// For a program that fails op by op: the op that does, if the program passes once that is
// respelled. Its failure may be of another kind, as when a lost copy first shows as a wrong value.
std::optional<Origin> origin_of(Judge& judge, const Program& program, const std::string& symptom,
                                const std::string& backend);

}  // namespace viewfuzz
