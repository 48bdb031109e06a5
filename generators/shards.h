// Programs for --subclass: what loading and using the shards of a quantized weight does to it.
#pragma once

#include "generators/options.h"
#include "generators/random.h"

namespace viewfuzz {

Program generate_shard_program(Random& random, const GeneratorOptions& generator);

}  // namespace viewfuzz
