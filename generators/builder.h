// A program under construction. Every op is run in the reference, for every call, before it stays.
#pragma once

#include <map>

#include "generators/inputs.h"
#include "generators/options.h"
#include "ops/draw.h"
#include "reference/interpreter.h"

namespace viewfuzz {

class Builder final : public Draw {
 public:
  struct Plan {
    std::vector<double> dtype_weights;  // in the order of DType
    Compile compile;  // unless its shapes are fixed, the second call has other sizes
    bool large = false;
    bool plain_inputs = false;  // none overlaps another, or has a lazy bit
    bool may_be_large = false;  // results may be as large as with large inputs
  };

  Builder(Random& random, const GeneratorOptions& generator, Plan plan);

  // Appends the proposed op if it is valid, defined and keeps its result checkable. Otherwise
  // nothing changes, and inputs that the proposal asked for are gone again.
  bool try_append(const std::function<Op(Draw&)>& propose, bool may_be_unchecked = false);

  // The same for an op that stood in another program, and so keeps the result that it picked.
  bool try_repeat(const std::function<Op(Draw&)>& propose);

  // Takes on all inputs of another program's two calls, without their gradients.
  std::vector<Operand> adopt_inputs(const Call& first, const Call& second);

  // A new input with any placement and data.
  Operand add_random_input(DType dtype, const Shape& shape);

  // The next op's first tensor is this one, or else there is no fit.
  void focus_on(const Operand& x) { focus_ = x; }

  // An existing value that fits, if there is one.
  std::optional<Operand> existing(const OperandFilter& fits);

  // A new dense input, whose buffer `make` gives for each call. Only its first size ever changes.
  using MakeBuffer = std::function<Buffer(const Shape&)>;
  Operand add_dense_input(DType dtype, const Shape& shape, const MakeBuffer& make);

  // A new input with small whole numbers in it, placed at random.
  Operand add_small_input(DType dtype, const Shape& shape);

  const std::vector<Op>& ops() const { return program_.ops; }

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
  Operand partner(const Operand& like, DTypeFilter allowed) override;
  Operand destination(DTypeFilter allowed) override;
  Operand exactly(DType dtype, const Shape& shape) override;
  Operand integers(DType dtype, const Shape& shape, std::int64_t low, std::int64_t high,
                   bool distinct) override;
  Layout layout(Ref ref) const override { return interpreters_.front().describe(ref).layout; }
  bool can(std::string_view ability) const override;
  bool is_dynamic() const override { return program_.compile.shapes != Shapes::fixed; }

 private:
  struct Value {
    Operand operand;
    bool is_view = false;
    bool used = false;
  };

  using Appeal = std::function<double(const Value&)>;

  bool attempt(const std::function<Op(Draw&)>& propose, bool may_be_unchecked);
  std::size_t own_inputs() const { return program_.calls.front().inputs.size() - adopted_; }
  std::optional<Operand> choose(const Appeal& appeal);
  bool wants_new_input(double probability);
  Operand add_input(DType dtype, const Shape& shape, const OperandFilter& fits,
                    const Fill& fill = {});
  std::optional<Operand> repeat_input(DType dtype, const Shape& shape);
  Shape shape_in_call(std::size_t call, Shape shape);
  Operand add_value(Ref ref, bool is_view);
  Operand finish_input();
  bool suits(const Op& op, Ref result) const;
  bool run_everywhere(Op& op, bool may_be_unchecked);
  double checked_fraction(Ref ref);

  Random& random_;
  const GeneratorOptions& generator_;
  Plan plan_;
  std::vector<Interpreter> interpreters_;  // one for each call
  Program program_;
  std::optional<Operand> focus_;
  std::size_t adopted_ = 0;    // inputs, which count against no limit
  std::vector<Value> values_;  // oldest first; in-place ops add none
  std::map<std::int64_t, std::int64_t>
      later_sizes_;  // what a size of the first call is in the second
};

}  // namespace viewfuzz
