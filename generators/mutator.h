// Mutation and crossover of corpus programs. Like a generated program, each result is valid, mostly
// checked, and keeps to the profile and filters. Both functions return nothing if they fail.
#pragma once

#include <optional>

#include "generators/options.h"
#include "generators/random.h"

namespace viewfuzz {

// A few edits to a valid program: ops are inserted, replaced, dropped or given other operands;
// optional arguments are set or cleared; inputs get another dtype, size or layout; or compile
// options are added.
std::optional<Program> mutate(Random& random, const GeneratorOptions& generator,
                              const Program& parent);

// The start of one program, and then the end of the other, working on the first's values.
std::optional<Program> cross_over(Random& random, const GeneratorOptions& generator,
                                  const Program& first, const Program& second);

}  // namespace viewfuzz
