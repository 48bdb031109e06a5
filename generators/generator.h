// Random programs that are valid and free of undefined behaviour by construction.
#pragma once

#include "generators/profile.h"
#include "ir/program.h"

namespace viewfuzz {

// The `index`th program of a seed. It is called twice, with different data.
Program generate_program(std::uint64_t seed, std::uint64_t index, const Profile& profile);

}  // namespace viewfuzz
