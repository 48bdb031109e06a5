// Enums as text. An enum with a name_of() can be streamed, and so used in cat().
#pragma once

#include <algorithm>
#include <optional>
#include <ostream>
#include <string_view>
#include <type_traits>

namespace viewfuzz {

template <typename Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires(Enum value) {
  name_of(value);
};

template <NamedEnum Enum>
std::ostream& operator<<(std::ostream& out, Enum value) {
  return out << name_of(value);
}

// `names` are in the order of the enum's values.
template <typename Enum, typename Names>
std::optional<Enum> enum_named(const Names& names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace viewfuzz
