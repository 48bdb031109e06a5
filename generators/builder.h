// A program under construction. Each op is run in the reference interpreter, on the data of every
// call, and is kept only if it passes.
#pragma once

#include <map>

#include "generators/inputs.h"
#include "generators/options.h"
#include "ops/draw.h"
#include "reference/interpreter.h"

namespace viewfuzz {

class Builder final : public Draw {
 public:
  struct Options {
    std::vector<double> dtype_weights;  // in the order of DType
    Compile compile;  // unless its shapes are fixed, the second call has other sizes
    bool large = false;
    bool plain_inputs = false;          // none overlaps another, or has a conj or neg bit
    bool may_be_large = false;          // results may be as large as with large inputs
    bool keeps_patterns_whole = false;  // values that ops use are seldom returned
  };

  Builder(Random& random, const GeneratorOptions& generator, Options options);

  // Appends the proposed op if it is valid, has defined behaviour, and a fault in its result
  // would be seen. Otherwise nothing changes, and any inputs that the
  // proposal added are removed.
  bool try_append(const std::function<Op(Draw&)>& propose, bool may_be_unchecked = false);

  // The same for an op copied from another program. It keeps its `pick`, and may be unchecked.
  bool try_repeat(const std::function<Op(Draw&)>& propose);

  // Copies all inputs of another program's two calls, with requires_grad cleared.
  std::vector<Operand> adopt_inputs(const Call& first, const Call& second);

  // A new input with random strides, offset and data.
  Operand add_random_input(DType dtype, const Shape& shape);

  // The same with this data, if there is any, unless it overlaps another input.
  Operand add_input(DType dtype, const Shape& shape, const Fill& fill);

  // Makes the next request for a tensor return `x`, or throw NoFit if `x` does not satisfy it.
  void focus_on(const Operand& x) { focus_ = x; }

  // An existing value that fits, if there is one.
  std::optional<Operand> existing(const OperandFilter& fits);

  // A new contiguous input, whose buffer `make` gives for each call. Under dynamic shapes, only its
  // first size differs between calls.
  using MakeBuffer = std::function<Buffer(const Shape&)>;
  Operand add_dense_input(DType dtype, const Shape& shape, const MakeBuffer& make);

  // A new input of small integers, with random strides and offset.
  Operand add_small_input(DType dtype, const Shape& shape);

  const GeneratorOptions& generator() const { return generator_; }
  const std::vector<Op>& ops() const { return program_.ops; }

  // Makes these values outputs, although ops use them.
  void must_return(const std::vector<Ref>& refs);

  // No later op reads, and no output is, a result of the ops from `first` up to the last one.
  void seal_results(std::size_t first);

  // Chooses the outputs.
  Program finish();

  using Draw::tensor;
  std::int64_t between(std::int64_t low, std::int64_t high) override {
    return random_.between(low, high);
  }
  bool chance(double probability) override { return random_.chance(probability); }
  DType dtype(DTypeFilter allowed) override;
  Arg scalar(DType dtype) override;
  Operand tensor(DTypeFilter allowed, const OperandFilter& fits) override;
  Operand tensor_or_new(DTypeFilter allowed, const OperandFilter& fits,
                        const Shape& shape) override;
  Operand filled(DType dtype, const Shape& shape,
                 const std::function<Real(std::int64_t)>& fill) override;
  Operand broadcastable(const Operand& like, DTypeFilter allowed) override;
  Operand destination(DTypeFilter allowed) override;
  Operand tensor_of(DType dtype, const Shape& shape) override;
  Operand integers(DType dtype, const Shape& shape, std::int64_t low, std::int64_t high,
                   bool distinct) override;
  Layout layout(Ref ref) const override { return interpreters_.front().describe(ref).layout; }
  bool target_supports(std::string_view capability) const override;
  bool is_dynamic() const override { return program_.compile.shapes != Shapes::fixed; }

 private:
  struct Value {
    Operand operand;
    bool is_view = false;
    bool used = false;
    bool is_returned = false;
  };

  using ValueWeight = std::function<double(const Value&)>;

  bool attempt(const std::function<Op(Draw&)>& propose, bool may_be_unchecked);
  std::size_t own_inputs() const { return program_.calls.front().inputs.size() - adopted_; }
  std::optional<Operand> choose(const ValueWeight& weight_of);
  bool wants_new_input(double probability);
  Operand add_fitting_input(DType dtype, const Shape& shape, const OperandFilter& fits,
                            const Fill& fill = {});
  std::optional<Operand> repeat_input(DType dtype, const Shape& shape);
  Shape shape_in_call(std::size_t call, Shape shape);
  Operand add_value(Ref ref, bool is_view);
  Operand finish_input();
  bool has_allowed_dtypes(const Op& op, Ref result) const;
  void require_harmless(const Op& op) const;
  bool run_in_every_call(Op& op, bool may_be_unchecked);
  Coverage coverage_of(Ref ref);
  bool would_show_a_fault(const Op& op, Ref result);

  Random& random_;
  const GeneratorOptions& generator_;
  Options options_;
  std::vector<Interpreter> interpreters_;  // one for each call
  Program program_;
  std::optional<Operand> focus_;
  std::size_t adopted_ = 0;    // inputs, which count against no limit
  std::vector<Value> values_;  // oldest first; in-place ops add none
  std::map<std::int64_t, std::int64_t>
      later_sizes_;  // what a size of the first call is in the second
};

}  // namespace viewfuzz
