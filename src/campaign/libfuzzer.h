// libFuzzer, turned inside out. It keeps the inputs that are smallest for some feature, and picks
// what to mutate. Its loop runs on a thread of its own, and only while one of these calls waits, so
// a lane can have many programs under way before it learns what any of them did.
#pragma once

#include <functional>
#include <string_view>

#include "ir/feature.h"

namespace viewfuzz::libfuzzer {

// libFuzzer can be started only once in a process. A later call changes nothing.
void start(std::uint64_t seed);

// Shows it an input that has been run, with the features that it had.
void add(std::string_view input, const Features& features);

// It picks one input to mutate, or two to cross over, and calls `mutator` with them. Either may be
// empty. What the mutator throws is thrown here.
using Mutator = std::function<void(std::string_view first, std::string_view second)>;
void pick(const Mutator& mutator);

}  // namespace viewfuzz::libfuzzer
