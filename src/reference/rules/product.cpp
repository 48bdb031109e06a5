// Matrix products: each element is a sum of products, in any order. Kernels may keep partial sums
// of 16-bit floats in that dtype.
#include <algorithm>

#include "base/error.h"
#include "reference/rules.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

constexpr std::int64_t kMostTerms = std::int64_t{1} << 25;

// Fused attention multiplies by its scale last, where the program may have scaled an operand first.
constexpr Real kLeastMovedScale = 0x1p-16L;

// It rounds each exponential to 16 bits before it divides, whatever the softmax's dtype is. A small
// one is subnormal in float16.
Interval rounded_early(const Interval& probability, DType dtype) {
  if (iv::magnitude(probability) == 0) return probability;
  return iv::with_absolute_error(with_relative_error(probability, roundoff(dtype)),
                                 ulp(0, dtype) / 2);
}

std::vector<Interval> loaded(const Elements& elements, DType dtype) {
  std::vector<Interval> values(elements.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = is_float(dtype) ? as_operand(elements.load(i).re, dtype) : elements.load(i).re;
  }
  return values;
}

Shape batch_of(const Shape& shape) {
  return {shape.begin(), shape.end() - std::min<std::int64_t>(std::ssize(shape), 2)};
}

void account(Accumulation& accumulation, std::span<const Interval> terms) {
  Real mass = 0;
  for (const Interval& term : terms) {
    mass += iv::magnitude(term);
    accumulation.grid = std::min(
        accumulation.grid, iv::is_finite(term) && term.lo == term.hi ? last_set_bit(term.lo) : 0);
  }
  accumulation.terms = static_cast<Real>(terms.size());
  // A sum with an infinite term is anything already.
  if (mass < kInfinity) accumulation.mass = std::max(accumulation.mass, mass);
}

}  // namespace

RuleOutcome apply_product(const Application& app) {
  const Elements& a = app.operand(0);
  const Elements& b = app.operand(1);
  const DType dtype = app.result.dtype();
  if (is_complex(dtype)) throw InvalidProgram("products of complex matrices are not supported");
  const std::size_t depth = a.shape().back();
  const std::size_t rows = a.shape().size() > 1 ? a.shape().end()[-2] : 1;
  const std::size_t columns = b.shape().size() > 1 ? b.shape().back() : 1;
  if (app.result.size() * depth > kMostTerms)
    throw InvalidProgram(cat("a product has more than ", kMostTerms, " terms"));
  Shape batch = app.result.shape();
  batch.resize(std::max(batch_of(a.shape()).size(), batch_of(b.shape()).size()));
  const std::vector<std::int64_t> a_batches = broadcast_indices(batch_of(a.shape()), batch);
  const std::vector<std::int64_t> b_batches = broadcast_indices(batch_of(b.shape()), batch);
  const std::vector<Interval> left = loaded(a, dtype);
  const std::vector<Interval> right = loaded(b, dtype);

  // Fused attention takes a part of the backward pass's sum from its rounded output.
  const Real attention_error = app.accumulation.holds_probabilities && is_float(dtype)
                                   ? 2 * roundoff(dtype) + 8 * epsilon(dtype)
                                   : 0;

  const bool rounds_early = app.accumulation.holds_probabilities && is_half(dtype);

  RuleOutcome outcome;
  std::vector<Interval> terms(depth);
  for (std::size_t i = 0; i < app.result.size(); ++i) {
    const std::size_t matrix = i / (rows * columns);
    const std::size_t row = (a_batches[matrix] * rows + i / columns % rows) * depth;
    const std::size_t column = b_batches[matrix] * depth * columns + i % columns;
    std::vector<Tape::Edge> edges;
    Real undivided = 0;
    Real mass = 0;
    for (std::size_t k = 0; k < depth; ++k) {
      const Interval& x = left[row + k];
      const Interval& y = right[column + k * columns];
      const Interval term = iv::mul(rounds_early ? rounded_early(x, dtype) : x, y);
      terms[k] = is_float(dtype) ? as_result(term, dtype) : term;
      if (iv::is_finite(y)) undivided += iv::magnitude(y);
      if (iv::is_finite(term)) mass += iv::magnitude(term);
      if (app.tape == nullptr) continue;
      edges.push_back(a.edge(row + k, 0, with_relative_error(y, attention_error)));
      edges.push_back(b.edge(column + k * columns, 0, x));
    }
    store_sum(app, i, terms, outcome);
    // Until that division, each value may have a weight of 1.
    const Real largest = app.accumulation.holds_probabilities ? undivided : mass / kLeastMovedScale;
    if (is_float(dtype) && largest > highest(compute_dtype(dtype))) app.result.store(i, {});
    if (is_float(dtype)) account(outcome.accumulation, terms);
    if (app.tape != nullptr) app.result.record(*app.tape, i, 0, std::move(edges));
  }
  return outcome;
}

}  // namespace viewfuzz
