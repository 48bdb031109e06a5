// What a correct compiler may produce for a program: the reference's answer, as plain data.
#pragma once

#include <vector>

#include "ir/program.h"
#include "numeric/interval.h"

namespace viewfuzz {

// An envelope: the allowed results for one real number in memory.
struct Bound {
  std::uint64_t bits = 0;  // the bits under `mask` must be these
  std::uint64_t mask = 0;
  Interval range;  // and a float must lie in here
};

inline bool is_exact(const Bound& bound, DType part) { return bound.mask == full_mask(part); }

bool allows(const Bound& bound, std::uint64_t bits, DType part);

// Exact, or no wider than 8 units in the last place.
bool is_checked(const Bound& bound, DType part);

// Checked, or so narrow that a result would leave it if it were off by 0.1%, or by 3% in 16 bits.
bool is_sensitive(const Bound& bound, DType part);

// How an envelope was made, from the tightest way to the loosest. A tensor takes the loosest way
// that any op behind it needed.
enum class EnvelopeSource : std::uint8_t {
  rules,       // interval arithmetic, by the rule of each op
  probed_ops,  // some op has no rule, so that op was run again on perturbed operands
  noise_runs,  // a script's whole call was run again in eager, with every rounding perturbed
};

struct ExpectedTensor {
  DType dtype = DType::float32;
  Shape shape;
  std::vector<Bound> bounds;  // row-major; a complex element has two
  EnvelopeSource source = EnvelopeSource::rules;
  bool from_float_arithmetic = false;
  bool may_be_a_copy = false;        // eager gives a view, but Inductor clones it on purpose
  std::vector<std::int64_t> places;  // the elements that the bounds are for; empty for all
};

// Which of the tensor's real numbers a bound is for, in row-major order.
std::int64_t number_at(const ExpectedTensor& tensor, std::size_t bound);

struct ExpectedCall {
  std::vector<ExpectedTensor> outputs;
  std::vector<ExpectedTensor> buffers;    // flat, after the call
  std::vector<ExpectedTensor> gradients;  // of the inputs that require one
  bool best_effort = false;               // torch promises nothing about this call
  bool broken_backward = false;           // see Interpreter::leaves_a_broken_backward()
  std::int64_t tensor_bytes = 0;          // of all inputs and results, as if contiguous
};

using Expectation = std::vector<ExpectedCall>;

// How many elements are checked, out of how many.
struct Coverage {
  std::int64_t checked = 0;
  std::int64_t total = 0;
  std::int64_t bounded = 0;  // the envelope rules out at least one value
  std::int64_t narrow = 0;   // it is exact, finite, or only NaN
  std::int64_t sensitive = 0;

  void add(const ExpectedTensor& tensor);

  // Whether a plausible fault would be seen: a gross one in nearly any element, and a slight one
  // that touches many.
  bool shows_faults() const;

  // The same for an error of a few units in the last place.
  bool shows_slightest_faults() const;

  double fraction() const {
    return total == 0 ? 1 : static_cast<double>(checked) / static_cast<double>(total);
  }
};

// Gradients count as outputs.
Coverage output_coverage(const Expectation& expectation);

// A float or complex output that depends on float arithmetic, and the coverage of only those.
bool is_from_float_arithmetic(const ExpectedTensor& output);
Coverage float_arithmetic_coverage(const Expectation& expectation);

}  // namespace viewfuzz
