#include "generators/builder.h"

#include <algorithm>

#include "generators/inputs.h"
#include "ir/error.h"
#include "ir/op_table.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kMostInputs = 4;
constexpr std::size_t kMostOutputs = 5;
constexpr std::int64_t kMostElements = 2000;

// An op whose result is mostly unchecked hides every bug behind it.
constexpr double kLeastChecked = 0.85;

// How often an op stays despite a drawback, so that such programs are rare but not impossible.
constexpr double kKeepUnchecked = 0.01;
constexpr double kKeepOverflow = 0.03;

bool broadcasts_to(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](std::int64_t a, std::int64_t b) { return a == b || a == 1; });
}

}  // namespace

Builder::Builder(Random& random, std::vector<double> dtype_weights, std::size_t calls)
    : random_(random), dtype_weights_(std::move(dtype_weights)), interpreters_(calls) {
  program_.calls.resize(calls);
}

DType Builder::dtype(DTypeFilter allowed) {
  std::vector<double> weights = dtype_weights_;
  for (const DTypeInfo& entry : all_dtypes()) {
    if (!allowed(entry.dtype)) weights[static_cast<std::size_t>(entry.dtype)] = 0;
  }
  const std::size_t index = random_.weighted(weights);
  if (index == weights.size()) throw NoFit{};
  return all_dtypes()[index].dtype;
}

Arg Builder::scalar(DType dtype) { return random_scalar(random_, dtype); }

// Recent and unused values are preferred, which makes chains that a compiler will fuse.
std::optional<Operand> Builder::choose(const Appeal& appeal) {
  std::vector<double> weights;
  for (const Value& value : values_) {
    const double recency = weights.size() + 1 == values_.size() ? 3 : 1;
    const double emptiness = numel(value.operand.shape) == 0 ? 0.3 : 1;
    weights.push_back(appeal(value) * recency * emptiness * (value.used ? 1 : 2));
  }
  const std::size_t index = random_.weighted(weights);
  if (index == weights.size()) return std::nullopt;
  return values_[index].operand;
}

bool Builder::wants_new_input(double probability) {
  return values_.empty() ||
         (program_.calls.front().inputs.size() < kMostInputs && chance(probability));
}

Operand Builder::add_input(DType dtype, const Shape& shape, const OperandFilter& fits) {
  const std::vector<Buffer>& buffers = program_.calls.front().buffers;
  std::optional<Input> input;
  if (!buffers.empty() && chance(0.25)) {
    const auto index = static_cast<std::size_t>(between(0, std::ssize(buffers) - 1));
    // torch refuses to compile writes to overlapping inputs of different dtypes, so those are rare.
    if (buffers[index].dtype == dtype || (!is_bool(dtype) && chance(0.1))) {
      if (const auto layout = random_overlap(random_, dtype, shape, buffers[index]))
        input = {index, *layout};
    }
  }
  const Placement placement = random_placement(random_, dtype, shape);
  if (!input) input = {buffers.size(), placement.layout};
  if (!fits(input->layout)) throw NoFit{};

  for (std::size_t c = 0; c < program_.calls.size(); ++c) {
    Call& call = program_.calls[c];
    if (input->buffer == call.buffers.size()) {
      call.buffers.push_back(random_buffer(random_, dtype, placement.buffer_elements));
    }
    call.inputs.push_back(*input);
    interpreters_[c].load(call);
  }
  values_.push_back({{input_ref(program_.calls.front().inputs.size() - 1), input->layout}});
  return values_.back().operand;
}

Operand Builder::tensor(DTypeFilter allowed, const OperandFilter& fits) {
  const auto existing =
      choose([&](const Value& v) { return allowed(v.operand.dtype) && fits(v.operand) ? 1 : 0; });
  if (!wants_new_input(existing ? 0.06 : 0.5)) {
    if (!existing) throw NoFit{};
    return *existing;
  }
  for (int attempt = 0; attempt < 12; ++attempt) {
    const DType chosen = dtype(allowed);
    const bool like_another = !values_.empty() && chance(0.3);
    const Shape shape = like_another ? values_[between(0, std::ssize(values_) - 1)].operand.shape
                                     : random_shape(random_);
    if (fits(contiguous_layout(chosen, shape))) return add_input(chosen, shape, fits);
  }
  throw NoFit{};
}

Operand Builder::partner(const Operand& like, DTypeFilter allowed) {
  const auto existing = choose([&](const Value& v) {
    if (!allowed(v.operand.dtype) || !broadcasts_to(v.operand.shape, like.shape)) return 0.0;
    return (v.operand.dtype == like.dtype ? 1 : 0.4) * (Ref{v.operand} == Ref{like} ? 0.1 : 1);
  });
  const bool only_itself = existing && Ref{*existing} == Ref{like};
  if (!wants_new_input(!existing ? 1 : only_itself ? 0.8 : 0.2)) {
    if (!existing) throw NoFit{};
    return *existing;
  }
  Shape shape = like.shape;
  if (chance(0.3)) {
    shape.erase(shape.begin(), shape.begin() + between(0, std::ssize(shape)) / 2);
    for (std::int64_t& size : shape) size = chance(0.4) ? 1 : size;
    if (chance(0.15)) shape.clear();
  }
  return add_input(allowed(like.dtype) && chance(0.7) ? like.dtype : dtype(allowed), shape,
                   [](const Layout& /*x*/) { return true; });
}

Operand Builder::destination(DTypeFilter allowed) {
  const auto existing = choose([&](const Value& v) {
    if (!allowed(v.operand.dtype) || overlaps_itself(v.operand)) return 0;
    return v.is_view ? 4 : is_input(v.operand) ? 2 : 1;
  });
  return existing ? *existing : tensor(allowed);
}

double Builder::checked_fraction(Ref ref) {
  Coverage coverage;
  for (Interpreter& interpreter : interpreters_) coverage.add(interpreter.expected(ref));
  return coverage.fraction();
}

bool Builder::run_everywhere(Op& op) {
  const Ref result = op_ref(program_.ops.size());
  const bool keep_overflow = chance(kKeepOverflow);
  Step step;
  for (Interpreter& interpreter : interpreters_) {
    step = interpreter.run(op);
    if (step.drifted || (step.overflowed && !keep_overflow)) return false;
    if (numel(interpreter.describe(result).layout.shape) > kMostElements) return false;
  }
  if (checked_fraction(result) < kLeastChecked && !chance(kKeepUnchecked)) return false;

  for (const Ref ref : operands(op)) {
    for (Value& value : values_) value.used = value.used || Ref{value.operand} == ref;
  }
  if (!writes(op))
    values_.push_back({{result, interpreters_.front().describe(result).layout}, step.is_view});
  program_.ops.push_back(op);
  return true;
}

bool Builder::try_append(const std::function<Op(Draw&)>& propose) {
  const Call before = program_.calls.front();
  const std::size_t values = values_.size();
  for (Interpreter& interpreter : interpreters_) interpreter.checkpoint();
  try {
    Op op = propose(*this);
    op.pick = between(0, std::max<std::int64_t>(interpreters_.front().count_results(op), 1) - 1);
    if (run_everywhere(op)) return true;
  } catch (const NoFit&) {
    // Rejected below, like any other unsuitable op.
  } catch (const InvalidProgram&) {
    // Likewise.
  }
  for (Interpreter& interpreter : interpreters_) interpreter.rewind();
  for (Call& call : program_.calls) {
    call.buffers.resize(before.buffers.size());
    call.inputs.resize(before.inputs.size());
  }
  values_.resize(values);
  return false;
}

// Unused values are returned so that their ops count. Others are returned now and then, since a
// value that is both consumed and returned is where compilers confuse buffers.
Program Builder::finish() {
  std::vector<Ref>& outputs = program_.outputs;
  for (auto value = values_.rbegin(); value != values_.rend(); ++value) {
    const bool wanted =
        !value->used || outputs.empty() || chance(is_input(value->operand) ? 0.05 : 0.2);
    if (wanted && outputs.size() < kMostOutputs &&
        (checked_fraction(value->operand) >= kLeastChecked || !value->used)) {
      outputs.insert(outputs.begin(), value->operand);
    }
  }
  return pruned(program_);
}

}  // namespace viewfuzz
