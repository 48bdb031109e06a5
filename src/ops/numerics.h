// What a table entry's `envelope` can do: all that a definition can, and work on single numbers,
// each with its envelope and its place on the gradient tape. The reference interpreter implements
// it.
#pragma once

#include "numeric/approximate.h"
#include "numeric/tape.h"
#include "ops/definition.h"

namespace viewfuzz {

struct Number {
  Interval value;
  Tape::Node node = Tape::kConstant;
};
using Numbers = std::vector<Number>;

// Thrown by an `envelope` that does not cover these dtypes, arguments or sizes. The op's envelope
// is then measured, like that of an op from outside the table.
struct NotCovered {};

class Numerics : public Definition {
 public:
  // Of the tensor that LibTorch gave for the op.
  virtual Layout result() const = 0;

  // The elements of a real tensor, row-major.
  virtual Numbers numbers(const Operand& x) = 0;

  // A node with these derivatives, whose gradient may be summed in `dtype`.
  virtual Tape::Node node(DType dtype, std::vector<Tape::Edge> edges) = 0;

  // A contiguous tensor.
  virtual Operand tensor_of(DType dtype, const Shape& shape, const Numbers& numbers) = 0;

  // What LibTorch gives, row-major, if the op's first argument is this data and its only tensor.
  virtual std::vector<Real> probe(const Op& op, const Layout& dense,
                                  const std::vector<Real>& data) = 0;

  // How far off the matrix products behind `x` may be, if a fused kernel scales their factors
  // first.
  virtual Real product_error(const Operand& x) = 0;
};

}  // namespace viewfuzz
