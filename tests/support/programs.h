// Short ways to write programs in tests.
#pragma once

#include <functional>
#include <optional>

#include "base/error.h"
#include "ir/program.h"
#include "numeric/number.h"

namespace viewfuzz {

inline const Ref x0 = input_ref(0);
inline const Ref x1 = input_ref(1);
inline const Ref x2 = input_ref(2);
inline Ref t(std::size_t index) { return op_ref(index); }

// A dense input. The shape defaults to one dim; a complex element takes two values.
struct Data {
  DType dtype;
  std::vector<Real> values;
  std::optional<Shape> shape;
};

// Schemas may leave out "aten::". Without `outputs`, the last op's value is returned.
Program program_of(const std::vector<Data>& inputs, std::vector<Op> ops,
                   const std::optional<std::vector<Ref>>& outputs = std::nullopt);

// The message of the UserError that the action throws, or "no error".
std::string error_of(const std::function<void()>& action);

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace viewfuzz

#define EXPECT_HAS(text, part) EXPECT_PRED2(::viewfuzz::has, std::string(text), std::string(part))
