#include "reference/interpreter.h"

#include <algorithm>

#include "ir/error.h"
#include "ir/op_table.h"
#include "reference/rules.h"

namespace viewfuzz {

void Interpreter::load(const Call& call) {
  while (buffers_.size() < call.buffers.size()) {
    const Buffer& buffer = call.buffers[buffers_.size()];
    Storage storage{aten::from_bytes(buffer.dtype, {numel(buffer)}, buffer.data), {}};
    for (const std::uint8_t byte : buffer.data)
      storage.cells.push_back({.value = byte, .known = true});
    storages_.push_back(std::move(storage));
    const Value bytes{storages_.back().owner, storages_.size() - 1, {}};
    buffers_.push_back(view(bytes, bytes.tensor));
  }
  while (inputs_.size() < call.inputs.size()) {
    const Input& input = call.inputs[inputs_.size()];
    const Value& buffer = buffers_.at(input.buffer);
    inputs_.push_back(view(buffer, aten::view_of(buffer.tensor, input.layout)));
  }
}

Interpreter::Value Interpreter::view(const Value& base, aten::Tensor tensor) {
  Value out{std::move(tensor), base.storage, base.viewed_as};
  const DType dtype = out.tensor.layout.dtype;
  if (std::count(out.viewed_as.begin(), out.viewed_as.end(), dtype) == 0)
    out.viewed_as.push_back(dtype);
  Storage& storage = storages_[out.storage];
  if (is_bool(dtype) && !storage.holds_bools) {
    if (!std::all_of(storage.cells.begin(), storage.cells.end(),
                     [](Cell cell) { return cell.known && cell.value <= 1; })) {
      throw InvalidProgram("undefined behaviour: a bool tensor sees bytes other than 0 and 1");
    }
    save(out.storage);
    storage.holds_bools = true;
  }
  return out;
}

void Interpreter::check_write(const Op& op) const {
  const auto undefined = [&](std::string_view why) {
    return InvalidProgram(cat("undefined behaviour: ", op.schema, ' ', why));
  };
  const std::vector<Ref> refs = operands(op);
  const Value& target = value(refs.front());
  const Layout& layout = target.tensor.layout;
  if (overlaps_itself(layout)) throw undefined("writes through a view that overlaps itself");
  if (storages_[target.storage].holds_bools && !is_bool(layout.dtype)) {
    throw undefined("writes other bytes over a bool tensor");
  }
  for (const Ref ref : refs) {
    const Layout& source = value(ref).tensor.layout;
    if (value(ref).storage == target.storage && share_bytes(layout, 0, source, 0) &&
        (source.dtype != layout.dtype || source.shape != layout.shape ||
         positions(source) != positions(layout))) {
      throw undefined("reads a source that partly overlaps its destination");
    }
  }
}

std::int64_t Interpreter::count_results(const Op& op) const {
  if (!has_several_results(op)) return 1;
  return std::ssize(aten::call(
      op, [this](Ref ref) -> auto& { return value(ref).tensor; }));
}

Step Interpreter::run(const Op& op) {
  const aten::Lookup lookup = [this](Ref ref) -> auto& { return value(ref).tensor; };
  const std::vector<Ref> refs = operands(op);
  const Value& first = value(refs.at(0));
  std::vector<Cell> before_write;
  if (writes(op)) {
    check_write(op);
    save(first.storage);
    before_write = storages_[first.storage].cells;
  }

  std::vector<aten::Tensor> tensors = aten::call(op, lookup);
  if (op.pick < 0 || op.pick >= std::ssize(tensors)) {
    throw InvalidProgram(cat(op.schema, " has ", count_of(std::ssize(tensors), "result"),
                             ", so it cannot pick ", op.pick));
  }
  aten::Tensor& tensor = tensors[op.pick];
  Step step;
  if (tensor.storage_id == first.tensor.storage_id) {
    results_.push_back(view(first, tensor));
    step.is_view = !writes(op);
    if (step.is_view) return step;
  } else {
    storages_.push_back(
        {tensor, std::vector<Cell>(tensor.storage.size()), is_bool(tensor.layout.dtype)});
    results_.push_back({tensor, storages_.size() - 1, {tensor.layout.dtype}});
  }

  const Value& result = results_.back();
  Storage& storage = storages_[result.storage];
  std::map<Ref, Elements> sources;
  for (const Ref ref : refs) {
    const Value& source = value(ref);
    sources.try_emplace(
        ref, source.tensor,
        source.storage == result.storage ? before_write : storages_[source.storage].cells, shadow_,
        strictness_);
    if (storages_[source.storage].from_float_arithmetic) storage.from_float_arithmetic = true;
  }
  Elements produced = elements(result);
  const RuleOutcome outcome = apply_rule({op, lookup, sources, produced, strictness_});
  step.overflowed = outcome.overflowed;
  if (outcome.float_arithmetic) storage.from_float_arithmetic = true;

  for (std::size_t i = 0; i < produced.size(); ++i) {
    if (produced.holds_concrete(i)) continue;
    step.drifted = true;
    produced.store(i, {});
  }
  if (writes(op)) settle_storage(result);
  return step;
}

// A compiler replays a write by rebuilding the whole storage, in each dtype on the way to the
// written view. That is a copy of every element, not only of the written ones.
void Interpreter::settle_storage(const Value& written) {
  Storage& storage = storages_[written.storage];
  for (const DType dtype : written.viewed_as) {
    if (!is_inexact(dtype)) continue;
    const Shape flat{std::ssize(storage.cells) / size_of(dtype)};
    const aten::Tensor whole = aten::view_of(storage.owner, contiguous_layout(dtype, flat));
    Elements all(whole, storage.cells, shadow_, strictness_);
    for (std::size_t i = 0; i < all.size(); ++i) all.settle(i);
  }
}

void Interpreter::checkpoint() {
  checkpoint_ = {storages_.size(), buffers_.size(), inputs_.size(), results_.size(), {}};
}

void Interpreter::save(std::size_t storage) {
  if (!checkpoint_) return;
  const std::span<std::uint8_t> bytes = storages_[storage].owner.storage;
  checkpoint_->saved.push_back({storage, storages_[storage], {bytes.begin(), bytes.end()}});
}

void Interpreter::rewind() {
  Checkpoint& point = checkpoint_.value();
  for (; !point.saved.empty(); point.saved.pop_back()) {
    SavedStorage& saved = point.saved.back();
    std::copy(saved.bytes.begin(), saved.bytes.end(), saved.storage.owner.storage.begin());
    storages_[saved.index] = std::move(saved.storage);
  }
  storages_.resize(point.storages);
  buffers_.resize(point.buffers);
  inputs_.resize(point.inputs);
  results_.resize(point.results);
}

Elements Interpreter::elements(const Value& value) {
  return {value.tensor, storages_[value.storage].cells, shadow_, strictness_};
}

ValueInfo Interpreter::describe(Ref ref) const {
  const Value& found = value(ref);
  return {found.tensor.layout, found.storage};
}

ExpectedTensor Interpreter::expected(const Value& value) {
  const Elements all = elements(value);
  ExpectedTensor out{all.dtype(), all.shape(), {}, storages_[value.storage].from_float_arithmetic};
  out.bounds.reserve(all.size() * parts_in(all.dtype()));
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t part = 0; part < parts_in(all.dtype()); ++part)
      out.bounds.push_back(all.bound(i, part));
  }
  return out;
}

ExpectedTensor Interpreter::expected(Ref ref) { return expected(value(ref)); }

ExpectedTensor Interpreter::expected_buffer(std::size_t index) {
  return expected(buffers_.at(index));
}

Bytes Interpreter::concrete_storage(Ref ref) const {
  const std::span<std::uint8_t> bytes = value(ref).tensor.storage;
  return {bytes.begin(), bytes.end()};
}

Expectation expect(const Program& program, Strictness strictness) {
  check_structure(program);
  Expectation expectation;
  for (const Call& call : program.calls) {
    Interpreter interpreter(strictness);
    interpreter.load(call);
    for (const Op& op : program.ops) interpreter.run(op);
    ExpectedCall& expected = expectation.emplace_back();
    for (const Ref output : program.outputs)
      expected.outputs.push_back(interpreter.expected(output));
    for (std::size_t i = 0; i < call.buffers.size(); ++i)
      expected.buffers.push_back(interpreter.expected_buffer(i));
  }
  return expectation;
}

}  // namespace viewfuzz
