// Mutation and crossover of corpus programs. Like a generated program, each result is valid, mostly
// checked, and keeps to the profile and filters. Each function returns nothing if it fails. A
// parent with Python needs with_other_python(), and one with a sampled op with_other_samples().
#pragma once

#include <optional>

#include "generators/options.h"
#include "generators/random.h"

namespace viewfuzz {

// A few edits to a valid program: ops are inserted, replaced, dropped, repeated or given other
// operands; optional arguments are set or cleared; inputs get another dtype, size or layout; or
// compile options are added.
std::optional<Program> mutate(Random& random, const GeneratorOptions& generator,
                              const Program& parent);

// Several copies of one op of the program, each with a constant moved to a neighbouring value or
// with all arguments drawn anew, so that one compile tries them all. What the op needs stays, and
// so does its first reader.
std::optional<Program> sweep(Random& random, const GeneratorOptions& generator,
                             const Program& parent, std::size_t op);

// A new program around the op of this name in samples().
std::optional<Program> on_a_sample(Random& random, GeneratorOptions generator,
                                   std::string_view name);

// The same for one of the parent's sampled ops. Their arguments fit together, so none can be
// edited.
std::optional<Program> with_other_samples(Random& random, const GeneratorOptions& generator,
                                          const Program& parent);

// The start of one program, and then the end of the other, working on the first's values.
std::optional<Program> cross_over(Random& random, const GeneratorOptions& generator,
                                  const Program& first, const Program& second);

}  // namespace viewfuzz
