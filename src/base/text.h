// Small string helpers that every layer uses.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace viewfuzz {

using Bytes = std::vector<std::uint8_t>;

// The arguments, streamed one after another.
template <typename... Parts>
std::string cat(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

template <typename Range, typename Spell>
std::string join(const Range& items, std::string_view separator, Spell spell) {
  std::ostringstream out;
  std::string_view before;
  for (const auto& item : items) {
    out << before << spell(item);
    before = separator;
  }
  return out.str();
}

template <typename Range>
std::string join(const Range& items, std::string_view separator) {
  return join(items, separator, [](const auto& item) { return item; });
}

// "1 hit", "2 hits".
std::string count_of(std::int64_t count, std::string_view noun);

std::vector<std::string> split_lines(std::string_view text);

// Puts `prefix` before every line that is not empty.
std::string indent(std::string_view text, std::string_view prefix);

// One line of at most `limit` bytes without control characters, safe in a terminal or a comment.
std::string one_line(std::string_view text, std::size_t limit = 200);

std::string to_hex(const Bytes& bytes);

// Throws std::invalid_argument for anything but pairs of hex digits.
Bytes from_hex(std::string_view hex);

// FNV-1a: the same on every machine, so it may be stored.
std::uint64_t stable_hash(std::string_view text);

}  // namespace viewfuzz
