// What a correct compiler may produce for a program: the reference's answer, as plain data.
#pragma once

#include <vector>

#include "ir/program.h"
#include "numeric/interval.h"

namespace viewfuzz {

// The allowed results for one real number in memory.
struct Bound {
  std::uint64_t bits = 0;  // the bits under `mask` must be these
  std::uint64_t mask = 0;
  Interval range;  // and a float must lie in here
};

inline bool is_exact(const Bound& bound, DType part) { return bound.mask == full_mask(part); }

bool allows(const Bound& bound, std::uint64_t bits, DType part);

// Exact, or no wider than 8 units in the last place.
bool is_checked(const Bound& bound, DType part);

struct ExpectedTensor {
  DType dtype = DType::float32;
  Shape shape;
  std::vector<Bound> bounds;  // row-major; a complex element has two
  bool from_float_arithmetic = false;
  bool may_be_a_copy = false;  // of a temporary that eager only views, as torch copies on purpose
};

struct ExpectedCall {
  std::vector<ExpectedTensor> outputs;
  std::vector<ExpectedTensor> buffers;    // flat, after the call
  std::vector<ExpectedTensor> gradients;  // of the inputs that require one
  bool best_effort = false;               // torch promises nothing about this call
  bool broken_backward = false;           // see Interpreter::leaves_a_broken_backward()
  std::int64_t tensor_bytes = 0;          // of all inputs and results, if each were dense
};

using Expectation = std::vector<ExpectedCall>;

// How many elements are checked, out of how many.
struct Coverage {
  std::int64_t checked = 0;
  std::int64_t total = 0;
  std::int64_t bounded = 0;  // checked or not, some value would be wrong

  void add(const ExpectedTensor& tensor);
  double fraction() const {
    return total == 0 ? 1 : static_cast<double>(checked) / static_cast<double>(total);
  }
};

// Gradients count as outputs.
Coverage output_coverage(const Expectation& expectation);

// Only the float and complex outputs that float arithmetic had a hand in.
Coverage float_arithmetic_coverage(const Expectation& expectation);

}  // namespace viewfuzz
