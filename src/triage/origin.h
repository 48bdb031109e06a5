// Traces a failure back to the one op that causes it.
#pragma once

#include "judge/judge.h"

namespace viewfuzz {

// One op that goes wrong by itself, and so spoils a longer program.
struct Origin {
  Program program;
  Failure failure;
};

// Whether the symptom stays when each op is compiled in a graph of its own.
bool fails_op_by_op(Judge& judge, const Program& program, const std::string& symptom,
                    const Backend& backend);

// For a program that fails op by op: the op that does, if the program passes once that is
// respelled. Its failure may be of another kind, as when a lost copy first shows as a wrong value.
std::optional<Origin> origin_of(Judge& judge, const Program& program, const std::string& symptom,
                                const Backend& backend);

}  // namespace viewfuzz
