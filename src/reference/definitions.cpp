// How the interpreter runs ops that are defined by other ops or by single numbers, or that have
// preconditions.
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ops/user_ops.h"
#include "reference/interpreter.h"

namespace viewfuzz {

namespace {

// What LibTorch is given for a number that it did not compute.
Real some_value_in(const Interval& range, DType dtype) {
  if (!is_float(dtype)) return interval::is_point(range) ? range.lo : 0;
  if (!interval::has_numbers(range)) return std::numeric_limits<Real>::quiet_NaN();
  return std::isfinite(range.lo) ? range.lo : range.hi;
}

}  // namespace

class Interpreter::DefinitionRunner final : public Numerics {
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

  Layout result() const override { return result_; }

  Numbers numbers(const Operand& x) override {
    if (is_complex(x.dtype)) throw NotCovered{};
    const Value& value = self_.value(x);
    source_ = std::max(source_, self_.storages_[value.storage].source);
    const Elements all = self_.elements(value);
    Numbers found(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Interval range = all.load(i).re;
      found[i] = {is_float(x.dtype) ? as_operand(range, x.dtype) : range,
                  node(compute_dtype(x.dtype), {all.edge(i, 0, interval::point(1))})};
    }
    return found;
  }

  Tape::Node node(DType dtype, std::vector<Tape::Edge> edges) override {
    const auto is_constant = [](const Tape::Edge& edge) { return edge.from == Tape::kConstant; };
    return std::ranges::all_of(edges, is_constant) ? Tape::kConstant
                                                   : self_.tape_.add(dtype, std::move(edges));
  }

  Operand tensor_of(DType dtype, const Shape& shape, const Numbers& numbers) override {
    Bytes data;
    for (const Number& number : numbers)
      append_bits(data, encode(some_value_in(number.value, dtype), dtype), dtype);
    const bool is_tracked =
        is_float(dtype) && std::ranges::any_of(numbers, [](const Number& number) {
          return number.node != Tape::kConstant;
        });
    const aten::Tensor flat = aten::from_bytes(dtype, {std::ssize(numbers)}, data);
    Operand made = local(self_.allocate(aten::input_of(
        flat, {.layout = contiguous_layout(dtype, shape), .requires_grad = is_tracked})));
    Elements all = self_.elements(self_.value(made));
    for (std::size_t i = 0; i < all.size(); ++i) {
      all.store(i, {is_float(dtype) ? as_result(numbers[i].value, dtype) : numbers[i].value});
      if (is_tracked) all.record(self_.tape_, i, 0, {{numbers[i].node, interval::point(1)}});
    }
    return made;
  }

  std::vector<Real> probe(const Op& op, const Layout& dense,
                          const std::vector<Real>& data) override {
    Bytes bytes;
    for (const Real number : data) append_bits(bytes, encode(number, dense.dtype), dense.dtype);
    const aten::Tensor first = aten::from_bytes(dense.dtype, dense.shape, bytes);
    return numbers_of(aten::call(
                          op, [&](Ref /*ref*/) -> auto& { return first; })
                          .at(op.pick));
  }

  Real product_error(const Operand& x) override {
    const Accumulation& product = self_.storages_[self_.value(x).storage].accumulation;
    return product.terms == 0 ? 0
                              : (product.terms / 2 + 4) * ulp(product.mass, compute_dtype(x.dtype));
  }

  void set_result(const Layout& layout) { result_ = layout; }
  EnvelopeSource source() const { return source_; }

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
  Layout result_;
  EnvelopeSource source_ = EnvelopeSource::rules;  // the loosest of all that numbers() has read
};

// LibTorch's result gives the layout and the autograd graph, and the entry's own the envelopes.
Interpreter::Value Interpreter::call_with_envelope(const Op& op, Step& step) {
  const OpInfo& entry = op_info(op);
  DefinitionRunner runner(*this, step);
  Op on_copies = op;
  for (const std::size_t position : entry.updates) {
    if (op.args[position] != Arg{})
      on_copies.args[position] = runner.op("aten::clone", {op.args[position]});
  }
  const aten::Tensor tensor = picked_result(on_copies);
  for (const Ref ref : operands(op)) {
    if (value(ref).tensor.storage_id == tensor.storage_id)
      throw InvalidProgram(cat(op.schema, " returns a view of an argument"));
  }
  runner.set_result(tensor.layout);
  Value result = allocate(tensor);
  Value defined;
  try {
    defined = value(entry.envelope(runner, op));
  } catch (const NotCovered&) {
    Memory untouched;
    follow_rule(op, {.kind = Rule::Kind::probed}, result, untouched, probe(op), step);
    return result;
  }
  if (defined.tensor.layout.dtype != tensor.layout.dtype ||
      defined.tensor.layout.shape != tensor.layout.shape)
    throw InvalidProgram(cat(op.schema, " gives another dtype or shape than its definition"));

  const Elements from = elements(defined);
  Elements to = elements(result);
  for (std::size_t i = 0; i < to.size(); ++i) {
    to.assign(i, from, i);
    if (aten::requires_grad(tensor)) to.record(tape_, i, 0, {from.edge(i, 0, interval::point(1))});
    if (to.contains_eager_value(i)) continue;
    step.drifted = true;
    to.store(i, {});
  }
  Storage& storage = storages_[result.storage];
  storage.from_float_arithmetic = is_float(tensor.layout.dtype);
  storage.source = std::max(runner.source(), storages_[defined.storage].source);
  storage.accumulation.holds_probabilities = entry.family == Family::softmax;
  return result;
}

void Interpreter::check_requirements(const Op& op) {
  Step step;
  DefinitionRunner runner(*this, step);
  if (const auto require = op_info(op).require) require(runner, op.args);
}

Interpreter::Value Interpreter::evaluate(const Op& op, Step& step) {
  const OpInfo& entry = op_info(op);
  DefinitionRunner runner(*this, step);
  if (entry.require != nullptr) entry.require(runner, op.args);
  for (const Ref ref : entry.takes_gradients ? std::vector<Ref>{} : operands(op)) {
    if (aten::requires_grad(value(ref).tensor))
      throw InvalidProgram(cat(op.schema, " has no gradient, and takes no tensor that needs one"));
  }
  if (op.user) return value(replay_user_call(runner, op));
  if (entry.envelope) return call_with_envelope(op, step);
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
