// Gives a small program real sizes: on either side of those at which Inductor picks another kernel.
#pragma once

#include <optional>

#include "generators/options.h"
#include "generators/random.h"
#include "ir/program.h"

namespace viewfuzz {

// Nothing if the program's ops or arguments hold only for its own sizes.
std::optional<Program> with_real_sizes(Random& random, const GeneratorOptions& generator,
                                       Program program);

// An op whose kernel depends on how many elements it folds, if the filters leave one.
const OpInfo* random_reduction(Random& random, const GeneratorOptions& generator);

}  // namespace viewfuzz
