// How the interpreter runs ops that are defined by other ops, or that have preconditions.
#include <algorithm>

#include "base/error.h"
#include "reference/interpreter.h"

namespace viewfuzz {

class Interpreter::DefinitionRunner final : public Definition {
 public:
  DefinitionRunner(Interpreter& interpreter, Step& step) : self_(interpreter), step_(step) {}

  Operand op(const std::string& schema, Args args) override {
    const Op inner{schema, std::move(args)};
    check_arguments(inner);
    return local(self_.evaluate(inner, step_));
  }

  Operand constant(const Shape& values) override {
    Bytes data;
    for (const std::int64_t value : values) append_bits(data, value, DType::int64);
    Operand vector =
        local(self_.allocate(aten::from_bytes(DType::int64, {std::ssize(values)}, data)));
    Elements all = self_.elements(self_.value(vector));
    for (std::size_t i = 0; i < all.size(); ++i) all.store_eager_value(i);
    return vector;
  }

  Operand blurred(const Operand& x, Real ulps) override {
    if (!is_float(x.dtype)) throw InvalidProgram("a quantized weight must be of a float dtype");
    Real largest = 0;
    for (const Interval& value : values(x)) largest = std::max(largest, interval::magnitude(value));
    const Real error = largest < kInfinity ? ulps * ulp(largest, x.dtype) : kInfinity;
    Operand copy = op("aten::clone", {x});
    Elements all = self_.elements(self_.value(copy));
    for (std::size_t i = 0; i < all.size(); ++i)
      all.store(i, {interval::with_absolute_error(all.load(i).re, error)});
    return copy;
  }

  Operand tensor(const Arg& arg) override {
    const auto* ref = std::get_if<Ref>(&arg);
    if (ref == nullptr) throw InvalidProgram("an argument must be a tensor");
    return {*ref, self_.value(*ref).tensor.layout};
  }

  std::vector<Interval> values(const Arg& arg) override {
    if (const auto* whole = std::get_if<std::int64_t>(&arg)) return {interval::point(*whole)};
    if (!std::holds_alternative<Ref>(arg)) return {scalar_operand(arg, DType::float64).re};
    read_.push_back(self_.value(tensor(arg)).storage);
    const Elements all = self_.elements(self_.value(tensor(arg)));
    std::vector<Interval> found(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) found[i] = all.load(i).re;
    return found;
  }

  bool share_memory(const Operand& a, const Operand& b) override {
    return self_.value(a).storage == self_.value(b).storage && share_bytes(a, 0, b, 0);
  }

  // The storages that values() has looked into.
  const std::vector<std::size_t>& read() const { return read_; }

 private:
  Operand local(Value value) {
    self_.locals_.push_back(std::move(value));
    return tensor(Ref{Ref::Source::local, self_.locals_.size() - 1});
  }

  Interpreter& self_;
  Step& step_;
  std::vector<std::size_t> read_;
};

Interpreter::Value Interpreter::evaluate(const Op& op, Step& step) {
  const OpInfo& entry = op_info(op);
  DefinitionRunner runner(*this, step);
  if (entry.require != nullptr) entry.require(runner, op.args);
  for (const Ref ref : entry.takes_gradients ? std::vector<Ref>{} : operands(op)) {
    if (aten::requires_grad(value(ref).tensor))
      throw InvalidProgram(cat(op.schema, " has no gradient, and takes no tensor that needs one"));
  }
  if (entry.define != nullptr) {
    Value result = value(entry.define(runner, op.args));
    if (!aten::requires_grad(result.tensor)) return result;
    for (const std::size_t storage : runner.read()) storages_[storage].is_saved_for_backward = true;
    return result;
  }
  for (std::size_t i = 0; i < op.args.size() && !op.pass_through; ++i) {
    if (aten::takes_index_at(op, i))
      require_exact(elements(value(runner.tensor(op.args[i]))), "an index");
  }
  return call(op, step);
}

}  // namespace viewfuzz
