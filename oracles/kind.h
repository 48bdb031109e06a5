// The kinds of failure, and how severe one is. docs/oracles.md says which oracle gives which.
#pragma once

#include <array>
#include <cstdint>

#include "base/enum_names.h"

namespace viewfuzz {

// A program that fails in several ways is filed under the first of the highest severity.
enum class Kind : std::uint8_t {
  memory,
  crash,
  shape,
  dtype,
  mutation,
  value,
  grad,
  state,
  alias,
  timeout,
  compile_error,
  layout
};

inline bool stops_the_run(Kind kind) {
  return kind == Kind::crash || kind == Kind::timeout || kind == Kind::compile_error;
}

enum class Severity : std::uint8_t { low, medium, high };

inline constexpr std::array<std::string_view, 12> kKindNames{
    "memory", "crash", "shape", "dtype",   "mutation",      "value",
    "grad",   "state", "alias", "timeout", "compile_error", "layout"};
inline constexpr std::array<std::string_view, 3> kSeverityNames{"low", "medium", "high"};

inline std::string_view name_of(Kind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

inline std::string_view name_of(Severity severity) {
  return kSeverityNames.at(static_cast<std::size_t>(severity));
}

// What became of a bug when its program was run again, perhaps with another torch.
enum class TrialOutcome : std::uint8_t { not_judged, passes, fails, fails_differently };

inline constexpr std::array<std::string_view, 4> kTrialOutcomeNames{"not judged", "passes", "fails",
                                                                    "fails differently"};

inline std::string_view name_of(TrialOutcome outcome) {
  return kTrialOutcomeNames.at(static_cast<std::size_t>(outcome));
}

}  // namespace viewfuzz
