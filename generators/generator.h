// Random programs that are valid and free of undefined behaviour by construction.
#pragma once

#include "generators/options.h"
#include "ir/program.h"

namespace viewfuzz {

// The `index`th program of a seed. It is called at least twice, with different data. Throws
// UserError if the filters leave too little to make one of. Its variants have other ops, but nearly
// always the same motif, compile options and backward pass, and so cost about as much to compile.
Program generate_program(std::uint64_t seed, std::uint64_t index,
                         const GeneratorOptions& generator = {}, std::uint32_t variant = 0);

}  // namespace viewfuzz
