// A short form of OpInfo for pointwise functions whose results are approximate.
#pragma once

#include "numeric/approximate.h"
#include "ops/op_table.h"

namespace viewfuzz {

// Where a function is evaluated.
struct At : Operands<Approximate> {
  Approximate y;      // for a derivative: the result, as it was saved
  std::size_t k = 0;  // and the operand that it is taken by
};

// A derivative should take the steps of torch's own backward formula, since eager rounds each of
// them to the tensor's dtype.
using Derivative = Approximate (*)(const At& x);

struct Function {
  std::string schema;  // without "aten::"
  Parameters parameters = "Tensor self";
  std::string python;                   // empty for the method of that name
  std::optional<std::string> in_place;  // the same for a variant like `erf_`, if it has one
  double weight = 0.3;
  Approximate (*value)(const At& x) = nullptr;
  Derivative derivative = nullptr;
  Args (*other_args)(Draw&, const Operand& x) = nullptr;  // draws those after the first
  bool rounds_each_step = false;  // eager does not compute 16-bit floats in float32
};

std::vector<OpInfo> entries_of(const std::vector<Function>& functions);

Slope slope_of(Formula value, Derivative derivative);

}  // namespace viewfuzz
