// How large any file or JSON document may be. docs/formats.md lists these.
#pragma once

#include <cstdint>

namespace viewfuzz {

inline constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;

inline constexpr std::int64_t kMaxFileBytes = 300 * kMebibyte;

inline constexpr std::int64_t kMaxJsonDepth = 16;
inline constexpr std::int64_t kMaxJsonValues = 1'000'000;
inline constexpr std::int64_t kMaxJsonKeys = 1000;  // in one object

}  // namespace viewfuzz
