#include "oracles/failure.h"

#include <array>

namespace viewfuzz {

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, 11> names{"memory",   "crash",         "shape", "dtype",
                                                   "mutation", "value",         "grad",  "alias",
                                                   "timeout",  "compile_error", "layout"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"low", "medium", "high"};
  return names.at(static_cast<std::size_t>(severity));
}

}  // namespace viewfuzz
