// Short ways to ask the reference about a program.
#pragma once

#include "reference/interpreter.h"
#include "tests/support/programs.h"

namespace viewfuzz {

constexpr DType f32 = DType::float32;

// The envelope of one number in the program's first output.
class Result {
 public:
  explicit Result(const Program& program, std::size_t index = 0,
                  Strictness strictness = Strictness::strict) {
    const ExpectedTensor output = expect(program, strictness).front().outputs.front();
    part_ = part_of(output.dtype);
    bound_ = output.bounds.at(index);
  }

  bool may_be(Real value) const { return allows(bound_, encode(value, part_), part_); }
  bool must_be(Real value) const { return is_exact(bound_, part_) && may_be(value); }
  bool checked() const { return is_checked(bound_, part_); }

 private:
  DType part_;
  Bound bound_;
};

inline std::string why_invalid(const Program& program) {
  return error_of([&] { expect(program); });
}

}  // namespace viewfuzz
