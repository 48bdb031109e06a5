#include "reference/interpreter.h"

#include <algorithm>

#include "base/error.h"
#include "ir/switches.h"
#include "reference/sizes.h"

namespace viewfuzz {

namespace {

bool is_dense(const Layout& layout) {
  return extent(layout) - layout.offset == numel(layout.shape) && !overlaps_itself(layout);
}

// torch promises as_strided only inside a dense tensor. That goes for the tensor that it is a view
// of, too, since a compiler may store that one densely.
bool is_promised(const Layout& root, const Layout& base, const Layout& view) {
  return is_dense(root) && is_dense(base) && view.offset >= base.offset &&
         extent(view) <= extent(base);
}

}  // namespace

Interpreter::Interpreter(Strictness strictness, const Compile& compile)
    : strictness_(strictness),
      casts_round_(compile.switches.contains(std::string(kRoundCasts))),
      plans_memory_(compile.switches.contains(std::string(kMemoryPlanning))) {}

const Interpreter::Value& Interpreter::value(Ref ref) const {
  return (is_input(ref)                   ? inputs_
          : ref.source == Ref::Source::op ? results_
                                          : locals_)
      .at(ref.index);
}

void Interpreter::load(const Call& call) {
  passes_others_ = call.passes_others;
  while (buffers_.size() < call.buffers.size()) {
    const Buffer& buffer = call.buffers[buffers_.size()];
    Storage storage{aten::from_bytes(buffer.dtype, {numel(buffer)}, buffer.data), {}};
    for (const std::uint8_t byte : buffer.data)
      storage.memory.cells.push_back({.value = byte, .known = true});
    storages_.push_back(std::move(storage));
    const Value bytes{storages_.back().owner, storages_.size() - 1, {}};
    buffers_.push_back(view(bytes, bytes.tensor));
  }
  while (inputs_.size() < call.inputs.size()) {
    const Input& input = call.inputs[inputs_.size()];
    const auto same = std::find(loaded_.begin(), loaded_.end(), input);
    const Value& buffer = buffers_.at(input.buffer);
    const bool is_new = same == loaded_.end();
    inputs_.push_back(is_new ? view(buffer, aten::input_of(buffer.tensor, input))
                             : inputs_[same - loaded_.begin()]);
    inputs_.back().root = input.layout;
    loaded_.push_back(input);
    if (is_new && input.requires_grad) add_leaf(inputs_.back());
  }
}

void Interpreter::blur_input(std::size_t index, Real ulps) {
  const Value& input = inputs_.at(index);
  const DType dtype = input.tensor.layout.dtype;
  const auto size = static_cast<std::size_t>(size_of(dtype));
  const Cells all(storages_[input.storage].memory.cells);
  for (std::size_t at = 0; at < all.size(); at += size) {
    const Cells cells = all.subspan(at, size);
    const Interval range = shadow_.load(cells, dtype);
    if (interval::magnitude(range) > 0)
      shadow_.store(cells, interval::with_error(range, ulps, dtype), dtype);
  }
}

Interpreter::Value Interpreter::view(const Value& base, aten::Tensor tensor) {
  Value out{std::move(tensor), base.storage,         base.viewed_as,    base.detached,
            base.root,         base.root_has_offset, base.may_be_a_copy};
  const DType dtype = out.tensor.layout.dtype;
  if (out.tensor.neg && is_storage_only(dtype))
    throw InvalidProgram(cat("torch cannot read a negated view of ", name_of(dtype)));
  if (std::count(out.viewed_as.begin(), out.viewed_as.end(), dtype) == 0)
    out.viewed_as.push_back(dtype);
  Storage& storage = storages_[out.storage];
  if (is_bool(dtype) && !storage.holds_bools) {
    if (!std::all_of(storage.memory.cells.begin(), storage.memory.cells.end(),
                     [](Cell cell) { return cell.known && cell.value <= 1; })) {
      throw UndefinedBehaviour("a bool tensor sees bytes other than 0 and 1");
    }
    save(out.storage);
    storage.holds_bools = true;
  }
  return out;
}

void Interpreter::check_write(const Op& op) const {
  const auto undefined = [&](std::string_view why) {
    return UndefinedBehaviour(cat(op.schema, ' ', why));
  };
  const std::vector<Ref> refs = operands(op);
  const Value& target = value(refs.front());
  const Layout& layout = target.tensor.layout;
  if (overlaps_itself(layout)) throw undefined("writes through a view that overlaps itself");
  if (!leaves_.empty()) {
    const bool of_leaf = std::any_of(leaves_.begin(), leaves_.end(), [&](const Value& leaf) {
      return leaf.storage == target.storage;
    });
    if (target.detached || of_leaf)
      throw InvalidProgram(cat(op.schema, " writes where autograd does not see it"));
  }
  if (storages_[target.storage].holds_bools && !is_bool(layout.dtype)) {
    throw undefined("writes other bytes over a bool tensor");
  }
  for (const Ref ref : std::span(refs).subspan(1)) {
    const Layout& source = value(ref).tensor.layout;
    if (op_info(op).rule.kind == Rule::Kind::scatter && value(ref).storage == target.storage)
      throw undefined("scatters from its own destination");
    if (value(ref).storage != target.storage || !share_bytes(layout, 0, source, 0)) continue;
    if (source.dtype != layout.dtype || source.shape != layout.shape ||
        positions(source) != positions(layout))
      throw undefined("reads a source that partly overlaps its destination");
    // Only a pointwise op is sure to read each element before it writes there.
    if (op.pass_through && !aten::writes_pointwise(op))
      throw undefined("reads its own destination, and is not pointwise");
  }
}

std::int64_t Interpreter::count_results(const Op& op) {
  if (!has_several_results(op)) return 1;
  if (op_info(op).envelope) check_requirements(resolved(op));
  return std::ssize(aten::call(
      resolved(op), [this](Ref ref) -> auto& { return value(ref).tensor; }));
}

Op Interpreter::resolved(Op op) const {
  if (op.passed && passes_others_) op.args.at(op.passed->position) = op.passed->arg;
  return with_sizes_resolved(
      std::move(op), [this](Ref ref) -> auto& { return value(ref).tensor; });
}

Step Interpreter::run(const Op& op) {
  Step step;
  const std::size_t storages = storages_.size();
  locals_.clear();
  results_.push_back(evaluate(resolved(op), step));
  step.is_view = !writes(op) && results_.back().storage < storages;
  return step;
}

Interpreter::Value Interpreter::allocate(const aten::Tensor& tensor) {
  storages_.push_back(
      {tensor, {std::vector<Cell>(tensor.storage.size())}, is_bool(tensor.layout.dtype)});
  return {tensor, storages_.size() - 1, {tensor.layout.dtype},
          false,  tensor.layout,        tensor.layout.offset != 0};
}

Probes Interpreter::probe(const Op& op) {
  std::map<Ref, Elements> sources;
  for (const Ref ref : operands(op)) sources.try_emplace(ref, elements(value(ref)));
  return run_probes(
      op, [this](Ref ref) -> auto& { return value(ref).tensor; }, sources);
}

aten::Tensor Interpreter::picked_result(const Op& op) const {
  const std::vector<aten::Tensor> tensors = aten::call(
      op, [this](Ref ref) -> auto& { return value(ref).tensor; });
  if (op.pick < 0 || op.pick >= std::ssize(tensors)) {
    throw InvalidProgram(cat(op.schema, " has ", count_of(std::ssize(tensors), "result"),
                             ", so it cannot pick ", op.pick));
  }
  if (numel(tensors[op.pick].layout.shape) > most_elements_)
    throw InvalidProgram(cat(op.schema, " gives more than ", most_elements_, " elements"));
  return tensors[op.pick];
}

Interpreter::Value Interpreter::call(const Op& op, Step& step) {
  const std::vector<Ref> refs = operands(op);
  const Value* first = refs.empty() ? nullptr : &value(refs.front());
  const bool reshapes = op_info(op).rule.kind == Rule::Kind::metadata;
  const bool stores = first != nullptr && writes(op) && !reshapes;
  Memory before_write;
  if (stores) {
    check_write(op);
    save(first->storage);
    before_write = storages_[first->storage].memory;
    if (storages_[first->storage].is_saved_for_backward) overwrote_saved_tensor_ = true;
  }
  if (first != nullptr && reshapes && checkpoint_) checkpoint_->reshaped.push_back(first->tensor);

  const Probes probes = op.pass_through ? probe(op) : Probes{};
  const aten::Tensor tensor = picked_result(op);
  if (reshapes) refresh_layouts();

  const bool is_view = first != nullptr && tensor.storage_id == first->tensor.storage_id;
  for (const Ref ref : is_view ? std::vector<Ref>{} : refs) {
    if (value(ref).tensor.storage_id == tensor.storage_id)
      throw InvalidProgram(cat(op.schema, " returns a view of an argument other than its first"));
  }
  if (stores && op.pass_through && tensor.layout != first->tensor.layout)
    throw InvalidProgram(cat(op.schema, " changes its argument's layout in place"));
  Value result = is_view ? view(*first, tensor) : allocate(tensor);
  if (is_view) {
    const std::string_view name = base_name(op.schema);
    result.detached = result.detached || name == "detach" || role_of(op) == "bitcast";
    // Inductor's memory planner cannot follow this view, so its wrapper clones the result.
    result.may_be_a_copy = result.may_be_a_copy || (plans_memory_ && name == "view_as_complex");
    step.best_effort =
        step.best_effort ||
        (name == "as_strided" && (first->root_has_offset ||
                                  !is_promised(first->root, first->tensor.layout, tensor.layout)));
  }
  if (stores || !is_view) follow_rule(op, op_info(op).rule, result, before_write, probes, step);
  if (stores) copy_whole_storage(result);
  return result;
}

void Interpreter::follow_rule(const Op& op, const Rule& rule, const Value& result,
                              Memory& before_write, const Probes& probes, Step& step) {
  Storage& storage = storages_[result.storage];
  std::map<Ref, Elements> sources;
  Accumulation accumulation;
  bool from_floats = false;
  for (const Ref ref : operands(op)) {
    const Value& source = value(ref);
    Storage& from = storages_[source.storage];
    sources.try_emplace(ref, source.tensor,
                        source.storage == result.storage ? before_write : from.memory, shadow_,
                        strictness_);
    if (from.from_float_arithmetic) storage.from_float_arithmetic = true;
    storage.source = std::max(storage.source, from.source);
    from_floats = is_float(source.tensor.layout.dtype);
    accumulation = {accumulation.terms + from.accumulation.terms,
                    accumulation.mass + from.accumulation.mass,
                    std::min(accumulation.grid, from.accumulation.grid),
                    accumulation.holds_probabilities || from.accumulation.holds_probabilities};
  }

  Elements produced = elements(result);
  const aten::Lookup lookup = [this](Ref ref) -> auto& { return value(ref).tensor; };
  const RuleOutcome outcome =
      apply_rule({op, rule, lookup, sources, produced, strictness_,
                  aten::requires_grad(result.tensor) ? &tape_ : nullptr, accumulation, probes});
  step.overflowed = step.overflowed || outcome.overflowed;
  if (outcome.float_arithmetic) storage.from_float_arithmetic = true;
  storage.source = std::max(storage.source, outcome.source);
  if (outcome.accumulation.terms > 0 || outcome.accumulation.holds_probabilities)
    storage.accumulation = outcome.accumulation;

  // Only a cast that the program spells out is promised to round.
  const bool rounds = casts_round_ && locals_.empty() && role_of(op) == "cast" && from_floats &&
                      is_half(produced.dtype());
  for (std::size_t i = 0; i < produced.size(); ++i) {
    if (rounds) produced.store(i, {interval::rounded(produced.load(i).re, produced.dtype())});
    if (produced.contains_eager_value(i)) continue;
    step.drifted = true;
    produced.store(i, {});
  }
}

void Interpreter::refresh_layouts() {
  for (std::deque<Value>* values : {&inputs_, &results_}) {
    for (Value& value : *values) value.tensor = aten::refreshed(value.tensor);
  }
}

// Functionalization turns an in-place write into a rebuild of the whole storage, in each dtype on
// the way to the written view. That copies every element, and not only the written ones.
void Interpreter::copy_whole_storage(const Value& written) {
  Storage& storage = storages_[written.storage];
  for (const DType dtype : written.viewed_as) {
    if (!is_inexact(dtype)) continue;
    const Shape flat{std::ssize(storage.memory.cells) / size_of(dtype)};
    const aten::Tensor whole = aten::view_of(storage.owner, contiguous_layout(dtype, flat));
    Elements all(whole, storage.memory, shadow_, strictness_);
    for (std::size_t i = 0; i < all.size(); ++i) all.forget_unpromised_bits(i);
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
  loaded_.resize(point.inputs);
  if (point.reshaped.empty()) return;
  for (; !point.reshaped.empty(); point.reshaped.pop_back())
    aten::set_layout(point.reshaped.back(), point.reshaped.back().layout);
  refresh_layouts();
}

Elements Interpreter::elements(const Value& value) {
  return {value.tensor, storages_[value.storage].memory, shadow_, strictness_};
}

ValueInfo Interpreter::describe(Ref ref) const {
  const Value& found = value(ref);
  return {found.tensor.layout, found.storage, aten::requires_grad(found.tensor), found.tensor.conj,
          found.tensor.neg};
}

ExpectedTensor Interpreter::expected(const Value& value) {
  const Elements all = elements(value);
  const Storage& storage = storages_[value.storage];
  ExpectedTensor out{all.dtype(), all.shape(), {}, storage.source, storage.from_float_arithmetic};
  out.may_be_a_copy = value.may_be_a_copy;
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

}  // namespace viewfuzz
