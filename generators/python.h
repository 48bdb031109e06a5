// Python around a program: spellings of its ops, and statements with effects.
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

// A few statements around one plain op. Dynamo compiles that in a fraction of the usual time.
std::optional<Program> brief_python(Random& random, const GeneratorOptions& generator);

// A few variations of one of the parent's phrases, and mostly without its ops.
std::optional<Program> brief_variant(Random& random, const GeneratorOptions& generator,
                                     const Program& parent);

}  // namespace viewfuzz
