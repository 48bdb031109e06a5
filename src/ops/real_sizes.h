// Programs with tensors too large for the reference. Such a program is written with small sizes,
// which the reference, the mutator and the reducer work on, and says what real size each of those
// stands for. The worker runs it at the real sizes, on whole numbers.
#pragma once

#include "ir/program.h"

namespace viewfuzz {

// The size, or what it stands for.
std::int64_t at_real_sizes(std::int64_t size, const RealSizes& sizes);
Shape at_real_sizes(Shape shape, const RealSizes& sizes);

// The dims keep their order in memory, the padding between them, and any stride of 0.
Layout at_real_sizes(const Layout& layout, const RealSizes& sizes);

// Replaces sizes in the argument of a parameter that is a shape or a length.
void resize_argument(Arg& arg, std::string_view parameter, const RealSizes& sizes);

// With the real inputs' layouts and the real arguments. Its buffers are still the small ones.
Program at_real_sizes(Program program);

// Throws InvalidProgram if the calls or the inputs do not suit the program's real sizes.
void check_real_sizes(const Program& program);

}  // namespace viewfuzz
