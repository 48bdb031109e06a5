// Programs for --subclass. They slice, copy and use shards of a quantized weight, as a
// tensor-parallel loader does.
#pragma once

#include "generators/options.h"
#include "generators/random.h"

namespace viewfuzz {

Program generate_shard_program(Random& random, const GeneratorOptions& generator);

}  // namespace viewfuzz
