#include "reference/sizes.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "ir/limits.h"
#include "isolation/isolated.h"
#include "ops/op_table.h"
#include "ops/validate.h"
#include "reference/shadow.h"

namespace viewfuzz {
namespace {

// Runs a call on meta tensors. Inside it, InvalidProgram means only that a size is unknown.
class MemoryEstimator final : public Definition {
 public:
  explicit MemoryEstimator(const Call& call) {
    for (std::size_t i = 0; i < call.inputs.size(); ++i)
      tensors_.emplace(input_ref(i), aten::meta_tensor(call.inputs[i].layout));
  }

  // Returns the bytes that all ops so far are known to allocate.
  std::int64_t add_op(const Op& op, Ref result) {
    try {
      tensors_.emplace(result, find(evaluate(with_sizes_resolved(op, lookup()))));
      if (op_info(op).rule.kind == Rule::Kind::metadata)
        for (auto& [ref, tensor] : tensors_) tensor = aten::refreshed(tensor);
    } catch (const InvalidProgram&) {
      // Its result stays unknown, and so do those of the ops that use it.
    }
    return bytes_;
  }

  std::int64_t known_elements(Ref ref) const {
    return tensors_.contains(ref) ? numel(find(ref).layout.shape) : 0;
  }

  Operand op(const std::string& schema, Args args) override {
    const Op inner{schema, std::move(args)};
    check_arguments(inner);
    return evaluate(inner);
  }

  Operand constant(const Shape& values) override {
    return local(aten::meta_tensor(contiguous_layout(DType::int64, {std::ssize(values)})));
  }

  Operand blurred(const Operand& x, Real /*ulps*/) override { return op("aten::clone", {x}); }

  Operand tensor(const Arg& arg) override {
    const auto* ref = std::get_if<Ref>(&arg);
    if (ref == nullptr) throw unknown();
    return {*ref, find(*ref).layout};
  }

  std::vector<Interval> values(const Arg& /*arg*/) override { throw unknown(); }
  bool share_memory(const Operand& /*a*/, const Operand& /*b*/) override { return false; }

 private:
  static InvalidProgram unknown() { return InvalidProgram{"sizes alone do not tell"}; }

  const aten::Tensor& find(Ref ref) const {
    const auto found = tensors_.find(ref);
    if (found == tensors_.end()) throw unknown();
    return found->second;
  }

  aten::Lookup lookup() const {
    return [this](Ref ref) -> auto& { return find(ref); };
  }

  Operand local(aten::Tensor value) {
    const Ref ref{Ref::Source::local, tensors_.size()};
    tensors_.emplace(ref, std::move(value));
    return tensor(ref);
  }

  Operand evaluate(const Op& op) {
    // An op without a rule might read a meta tensor's data.
    if (op.pass_through || op.user || op_info(op).envelope) throw unknown();
    if (const auto define = op_info(op).define) return tensor(define(*this, op.args));
    const std::vector<aten::Tensor> results = aten::call(op, lookup());
    if (op.pick < 0 || op.pick >= std::ssize(results)) throw unknown();
    const aten::Tensor& result = results[op.pick];
    const std::vector<Ref> refs = operands(op);
    if (!refs.empty() && find(refs.front()).storage_id == result.storage_id) return local(result);
    bytes_ += extent(result.layout) * size_of(result.layout.dtype);
    // A factory op gives a CPU tensor, so it is replaced by a meta one.
    return local(aten::meta_tensor(result.layout));
  }

  std::map<Ref, aten::Tensor> tensors_;
  std::int64_t bytes_ = 0;
};

}  // namespace

Op with_sizes_resolved(Op op, const aten::Lookup& lookup) {
  const auto number = [&](const Size& size) {
    if (!size.of) return size.plus;
    const Layout& layout = lookup(*size.of).layout;
    if (size.dim < 0 || size.dim >= rank(layout))
      throw InvalidProgram(cat(op.schema, " reads the size of a dim that does not exist"));
    return layout.shape[size.dim] / size.divisor + size.plus;
  };
  for (Arg& arg : op.args) {
    if (const auto* size = std::get_if<Size>(&arg)) arg = number(*size);
    if (const auto* sizes = std::get_if<Sizes>(&arg)) {
      Shape shape(sizes->size());
      std::transform(sizes->begin(), sizes->end(), shape.begin(), number);
      arg = shape;
    }
  }
  return op;
}

void check_memory_estimate(const Program& program) {
  check_structure(program);
  // Each byte has a cell while its call runs, and the bounds of all calls are kept.
  constexpr std::int64_t per_byte = 1 + sizeof(Cell);
  constexpr std::int64_t per_bound = sizeof(Bound);
  std::int64_t bounds = 0;
  const auto require_room = [&](std::int64_t bytes, const std::string& step) {
    if (bytes * per_byte + bounds * per_bound > kMaxReferenceBytes)
      throw InvalidProgram(cat(step, ": ", needs_too_much_memory(kMaxReferenceBytes)));
  };
  for (const Call& call : program.calls) {
    std::int64_t loaded = 0;
    for (const Buffer& buffer : call.buffers) loaded += std::ssize(buffer.data);
    MemoryEstimator estimator(call);
    std::int64_t made = 0;
    for (std::size_t i = 0; i < program.ops.size(); ++i) {
      const std::string step = cat("ops[", i, "], ", program.ops[i].schema);
      announce_step(step);
      made = estimator.add_op(program.ops[i], op_ref(i));
      require_room(loaded + made, step);
    }
    for (const Buffer& buffer : call.buffers) bounds += numel(buffer);
    for (const Ref output : program.outputs) bounds += estimator.known_elements(output);
    require_room(loaded + made, "the outputs");
  }
}

}  // namespace viewfuzz
