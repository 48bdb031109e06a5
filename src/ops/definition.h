// What a table entry's `define` and `require` can do: run other ops, and inspect operands. The
// reference interpreter implements it.
#pragma once

#include "numeric/interval.h"
#include "ops/draw.h"

namespace viewfuzz {

class Definition {
 public:
  Definition() = default;
  Definition(const Definition&) = delete;
  Definition& operator=(const Definition&) = delete;
  virtual ~Definition() = default;

  // Runs another op of the table.
  virtual Operand op(const std::string& schema, Args args) = 0;

  // An int64 vector.
  virtual Operand constant(const Shape& values) = 0;

  // A copy that may be off by `ulps` units in the last place of the tensor's largest element.
  virtual Operand blurred(const Operand& x, Real ulps) = 0;

  // Both throw InvalidProgram for an argument of another type. values() gives the envelope of each
  // element of a tensor, or of a number.
  virtual Operand tensor(const Arg& arg) = 0;
  virtual std::vector<Interval> values(const Arg& arg) = 0;

  virtual bool share_memory(const Operand& a, const Operand& b) = 0;
};

}  // namespace viewfuzz
