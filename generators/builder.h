// A program under construction. Every op is run in the reference, for every call, before it stays.
#pragma once

#include "generators/random.h"
#include "ir/draw.h"
#include "reference/interpreter.h"

namespace viewfuzz {

class Builder final : public Draw {
 public:
  // `dtype_weights` follows the order of DType.
  Builder(Random& random, std::vector<double> dtype_weights, std::size_t calls);

  // Appends the proposed op if it is valid, defined and keeps its result checkable. Otherwise
  // nothing changes, and inputs that the proposal asked for are gone again.
  bool try_append(const std::function<Op(Draw&)>& propose);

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

 private:
  struct Value {
    Operand operand;
    bool is_view = false;
    bool used = false;
  };

  using Appeal = std::function<double(const Value&)>;

  std::optional<Operand> choose(const Appeal& appeal);
  bool wants_new_input(double probability);
  Operand add_input(DType dtype, const Shape& shape, const OperandFilter& fits);
  bool run_everywhere(Op& op);
  double checked_fraction(Ref ref);

  Random& random_;
  std::vector<double> dtype_weights_;
  std::vector<Interpreter> interpreters_;  // one for each call
  Program program_;
  std::vector<Value> values_;  // oldest first; in-place ops add none
};

}  // namespace viewfuzz
