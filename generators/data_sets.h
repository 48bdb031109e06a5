// More data for one program. Once it is compiled, another call costs next to nothing.
#pragma once

#include "generators/random.h"
#include "ir/program.h"

namespace viewfuzz {

// Appends up to `count` valid calls that need no new compile, and fewer if its tensors are large.
// Their data are rich in what tells neighbouring ops apart: signs, zeros, ties, halves and the ends
// of a dtype.
Program with_more_data(Random& random, Program program, int count);

// Up to `count` valid calls with other sizes where the program's shapes are dynamic, most of them
// beside a multiple of a vector's width. The compiled code's guards may refuse any of them.
std::vector<Call> calls_at_other_sizes(Random& random, const Program& program, int count);

// Whether other data would cost neither a compile nor a process, and leave it the same program.
bool takes_more_data(const Program& program);

}  // namespace viewfuzz
