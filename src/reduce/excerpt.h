// A program made of some of another's ops.
#pragma once

#include "ir/program.h"

namespace viewfuzz {

// What takes the place of the ops that an excerpt leaves out.
enum class Surroundings : std::uint8_t {
  none,       // what they computed is an input, and what they read is an output
  additions,  // `+ 1` lies in between, for a bug that needs its ops to be fused with some other
};

// The marked ops of a valid program. They see the data, layouts and aliasing that they saw there.
// The result need not be valid.
Program excerpt(const Program& program, const std::vector<bool>& kept,
                Surroundings surroundings = Surroundings::none);

// The ops from `first` up to `end`.
Program excerpt(const Program& program, std::size_t first, std::size_t end);

}  // namespace viewfuzz
