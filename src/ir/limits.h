// How large a program may be. docs/formats.md lists these.
#pragma once

#include <cstdint>
#include <string>

#include "base/limits.h"

namespace viewfuzz {

inline constexpr std::int64_t kMaxOps = 20'000;
inline constexpr std::int64_t kMaxCalls = 1000;
inline constexpr std::int64_t kMaxPhrases = 100;
inline constexpr std::int64_t kMaxInputs = 10'000;
inline constexpr std::int64_t kMaxInputBytes = 128 * kMebibyte;  // the buffers of all calls

// For an input at its real sizes, which exists only in the worker.
inline constexpr std::int64_t kMaxRealElements = std::int64_t{1} << 32;

// What the reference may spend on one program.
inline constexpr std::int64_t kMaxReferenceBytes = 2048 * kMebibyte;
inline constexpr std::int64_t kMaxReferenceSeconds = 60;

struct Program;

// Both throw InvalidProgram for what is past a limit.
void check_size(const Program& program);
void check_input_bytes(std::int64_t bytes);

// The complaint about a program for which the reference needs more than `limit` bytes.
std::string needs_too_much_memory(std::int64_t limit);

}  // namespace viewfuzz
