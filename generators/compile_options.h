// Random choices of how a program is compiled and called.
#pragma once

#include "generators/options.h"
#include "generators/random.h"

namespace viewfuzz {

// Adds one of the switches that the target has, if it has any.
void add_random_switch(Random& random, const GeneratorOptions& generator, Compile& compile);

bool may_use_disk_cache(const GeneratorOptions& generator, bool backward);
bool draws_disk_cache(Random& random, const GeneratorOptions& generator, bool backward);

// Adds the options that are chosen once the ops are known: max-autotune, CUDA graphs, a call with
// changed inputs, a twin for the disk cache, and a graph break.
void add_compile_options(Random& random, const GeneratorOptions& generator, Program& program);

}  // namespace viewfuzz
