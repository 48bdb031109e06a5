// How a program is compiled and called.
#pragma once

#include "generators/aim.h"
#include "generators/random.h"

namespace viewfuzz {

// Adds one of the switches that the target has, if it has any.
void add_random_switch(Random& random, const Aim& aim, Compile& compile);

bool draws_disk_cache(Random& random, const Aim& aim, bool backward);

// Those that suit a finished program: modes, odd calls, a twin and a graph break.
void add_ways_to_compile(Random& random, const Aim& aim, Program& program);

}  // namespace viewfuzz
