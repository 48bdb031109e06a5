// Programs that resemble others. Each is valid, mostly checked and within the aim, as a generated
// one is, and each function returns nothing if it finds none.
#pragma once

#include <optional>

#include "generators/options.h"
#include "generators/random.h"

namespace viewfuzz {

// A few edits to a valid program: ops are put in, replaced, dropped or given other operands; inputs
// get another dtype, size or layout; or it is compiled in further ways.
std::optional<Program> mutate(Random& random, const GeneratorOptions& generator,
                              const Program& parent);

// The start of one program, and then the end of the other, working on the first's values.
std::optional<Program> cross_over(Random& random, const GeneratorOptions& generator,
                                  const Program& first, const Program& second);

}  // namespace viewfuzz
