// One way in which a compiled program differs from what torch owes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ir/compiler.h"
#include "oracles/kind.h"
#include "reference/expectation.h"
#include "target/observation.h"

namespace viewfuzz {

// A tensor that the caller can look at after a call.
struct TensorRef {
  enum class Role : std::uint8_t { none, input, output, buffer, gradient };
  Role role = Role::none;
  std::size_t index = 0;

  bool operator==(const TensorRef&) const = default;
};

struct Failure {
  Kind kind = Kind::value;
  Severity severity = Severity::high;
  std::size_t call = 0;
  TensorRef subject;
  std::string detail;  // one line: "x[4] after the call: eager 5.0, compiled 0.0"
  // Set if as_strided saw what torch does not promise: the severity that this would otherwise have.
  std::optional<Severity> best_effort;
  // Set if no compiler was involved: a subclass or an op of the user's is wrong in eager.
  std::optional<Backend> uncompiled;

  // What a repro needs, by kind.
  TensorRef other;                               // alias: the second tensor
  bool shared = false;                           // alias: the two share memory, and should not
  Layout eager;                                  // dtype, shape, layout
  ExpectedTensor allowed;                        // value, mutation, grad
  std::size_t first_wrong = 0;                   // an index into allowed.bounds
  std::pair<std::string, std::string> variable;  // state: its name, and eager's text for it
  Raised error;                                  // compile_error, crash

  // With `allowed`, for a comparison with a baseline.
  std::vector<std::size_t> wrong;                     // every index into its bounds that is broken
  std::function<std::string(std::size_t)> detail_at;  // the detail, were that index the first
};

inline void rank_as_best_effort(Failure& failure) {
  failure.best_effort = failure.best_effort.value_or(failure.severity);
  failure.severity = Severity::low;
}

}  // namespace viewfuzz
