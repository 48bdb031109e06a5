// Python around a program: spellings of its ops, statements with effects, and calls that each
// change one thing that it reads.
#pragma once

#include <optional>

#include "generators/options.h"
#include "generators/random.h"
#include "ir/program.h"

namespace viewfuzz {

// Nothing if no attempt was valid.
std::optional<Program> with_python(Random& random, const GeneratorOptions& generator,
                                   const Program& program);

// The same ops, with parts of the Python drawn anew, and new calls.
std::optional<Program> with_other_python(Random& random, const GeneratorOptions& generator,
                                         const Program& parent);

}  // namespace viewfuzz
