// Runs the reference in a child process. An ATen op can crash or abort on arguments that Python
// would never give it, and a small program can ask for any amount of memory and time.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/error.h"
#include "ir/limits.h"

namespace viewfuzz {

// What the child may use, beyond the memory that it starts with.
struct Allowance {
  std::int64_t bytes = kMaxReferenceBytes;
  std::int64_t cpu_seconds = kMaxReferenceSeconds;
};

// The child crashed or passed its allowance, so this process must not try the same.
struct ReferenceStopped : InvalidProgram {
  using InvalidProgram::InvalidProgram;
};

// One end of the pipe from the child: it writes all of these bytes, or reads them.
using Transfer = std::function<void(std::span<std::byte>)>;

// The child runs `work`, and then `carry` runs on both sides, to hand over what it has made. An
// InvalidProgram from `work` is thrown here.
void run_isolated(const Allowance& allowance, const std::function<void()>& work,
                  const std::function<void(const Transfer&)>& carry = {});

// In the child, names what an error is to blame from now on. Elsewhere it does nothing.
void announce_step(std::string_view step);

}  // namespace viewfuzz
