// Programs for --with. Each calls the user's ops on their examples' values, which arrive in other
// layouts, in shared storages and as views of temporaries, among reads and writes.
#pragma once

#include "generators/options.h"
#include "generators/random.h"

namespace viewfuzz {

// The target must have examples. Throws UserError if the filters leave no program.
Program generate_user_program(Random& random, const GeneratorOptions& generator);

}  // namespace viewfuzz
