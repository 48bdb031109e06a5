// Applies an op's numeric rule: from the envelopes of its operands to the envelope of its result.
// Each kind of rule is a file under rules/.
#pragma once

#include <map>

#include "ops/op_table.h"
#include "reference/elements.h"

namespace viewfuzz {

// What is known of the terms behind a matrix product. A compiler may fold a later addition into the
// product, so that the addend is summed along with them.
struct Accumulation {
  Real terms = 0;                    // in one sum
  Real mass = 0;                     // the greatest sum of the terms' magnitudes
  Real grid = kInfinity;             // all are multiples of this; 0 if some are inexact
  bool holds_probabilities = false;  // from a softmax, so that a product of it may become attention
};

// A probe is a run of an op that has no rule, on operands that are perturbed within their
// envelopes. Each result is row-major, and a complex element has two numbers.
struct Probes {
  bool allows_anything = false;  // the op is random, or an operand may be anything
  std::vector<std::vector<Real>> results;
  std::vector<Real> in_float64;  // empty if the op does not run there
  std::vector<Real> in_truth;    // empty unless LibTorch is known to be far from it
  Real terms = 0;  // an estimate of the operand elements per result element; 0 if pointwise
  Real scale = 0;  // the root mean square of the first operand
};

// Row-major, with two numbers for a complex element.
std::vector<Real> numbers_of(const aten::Tensor& tensor);

// Runs before the op itself, on copies. Throws InvalidProgram for an op that is unsafe to run.
Probes run_probes(const Op& op, const aten::Lookup& tensors,
                  const std::map<Ref, Elements>& operands);

// What a rule is given: an op that LibTorch has just run, with its operands and result.
struct Application {
  const Op& op;
  const Rule& rule;
  const aten::Lookup& tensors;
  const std::map<Ref, Elements>& operands;  // as they were before the op
  Elements& result;
  Strictness strictness;
  Tape* tape;                 // only if the result needs a gradient
  Accumulation accumulation;  // of the operands
  const Probes& probes;       // only for an op that is passed through

  // Throws InvalidProgram unless that argument is a tensor.
  const Elements& operand(std::size_t position) const;
};

struct RuleOutcome {
  bool overflowed = false;  // a signed integer wrapped
  bool float_arithmetic = false;
  Accumulation accumulation;
  EnvelopeSource source = EnvelopeSource::rules;
};

RuleOutcome apply_rule(const Application& app);

// Throws InvalidProgram unless every element is exact.
void require_exact(const Elements& elements, std::string_view what);

// One function for each kind of rule, and what they share.

RuleOutcome apply_move(const Application& app);
RuleOutcome apply_scatter(const Application& app);
RuleOutcome apply_pointwise(const Application& app);
RuleOutcome apply_fold(const Application& app);
RuleOutcome apply_product(const Application& app);
RuleOutcome apply_probed(const Application& app);

inline const ComplexInterval kUnknown{};

// An operand, whose denormals may be flushed, and a result, which may be rounded as well.
Interval as_operand(const Interval& x, DType dtype);
Interval as_result(const Interval& x, DType dtype);

// Stores LibTorch's integer result, given the result that unbounded integers would have.
void store_integer(const Application& app, std::size_t index, const Interval& unbounded,
                   DType dtype, RuleOutcome& outcome);

// Stores the terms' sum, taken in any order and in the result's own dtype.
void store_sum(const Application& app, std::size_t index, std::span<const Interval> terms,
               RuleOutcome& outcome);

}  // namespace viewfuzz
