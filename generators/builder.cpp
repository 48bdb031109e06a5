#include "generators/builder.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ops/op_table.h"
#include "ops/target_support.h"
#include "reference/real_size_ops.h"

namespace viewfuzz {
namespace {

constexpr std::size_t kCalls = 2;
constexpr std::size_t kUsualInputs = 4;
constexpr std::size_t kMostInputs = 9;
constexpr std::size_t kMostOutputs = 5;

constexpr std::int64_t kMostLargeElements = 60000;

// How often an op is kept although its result is unchecked, overflows a signed integer, or is an
// as_strided that torch does not define. Such programs should be rare but possible.
constexpr double kKeepUnchecked = 0.01;
constexpr double kKeepOverflow = 0.03;
constexpr double kKeepBestEffort = 0.15;

constexpr double kKeepWidePrimitive = 0.1;

bool broadcasts_to(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(),
                    [](std::int64_t a, std::int64_t b) { return a == b || a == 1; });
}

}  // namespace

Builder::Builder(Random& random, const GeneratorOptions& generator, Options options)
    : random_(random),
      generator_(generator),
      options_(std::move(options)),
      program_{.calls = std::vector<Call>(kCalls), .compile = options_.compile} {
  for (std::size_t c = 0; c < kCalls; ++c)
    interpreters_.emplace_back(Strictness::strict, options_.compile);
}

bool Builder::target_supports(std::string_view capability) const {
  return can_do(generator_.target, capability);
}

DType Builder::dtype(DTypeFilter allowed) {
  std::vector<double> weights = options_.dtype_weights;
  for (const DTypeInfo& entry : all_dtypes()) {
    if (!allowed(entry.dtype)) weights[static_cast<std::size_t>(entry.dtype)] = 0;
  }
  const std::size_t index = random_.weighted(weights);
  if (index == weights.size()) throw NoFit{};
  return all_dtypes()[index].dtype;
}

Arg Builder::scalar(DType dtype) { return random_scalar(random_, dtype); }

// Recent and unused values are preferred, which makes chains that a compiler will fuse.
std::optional<Operand> Builder::choose(const ValueWeight& weight_of) {
  std::vector<double> weights;
  for (const Value& value : values_) {
    const double recency = weights.size() + 1 == values_.size() ? 3 : 1;
    const double emptiness = numel(value.operand.shape) == 0 ? 0.3 : 1;
    weights.push_back(weight_of(value) * recency * emptiness * (value.used ? 1 : 2));
  }
  const std::size_t index = random_.weighted(weights);
  if (index == weights.size()) return std::nullopt;
  return values_[index].operand;
}

bool Builder::wants_new_input(double probability) {
  return values_.empty() || (own_inputs() < kUsualInputs && chance(probability));
}

// Sizes only grow, so indices stay in range. Equal sizes stay equal, so broadcasting still works.
Shape Builder::shape_in_call(std::size_t call, Shape shape) {
  if (call == 0 || !is_dynamic()) return shape;
  for (std::int64_t& size : shape) {
    const bool stays = size < 2 || chance(size == 2 ? 0.6 : 0.15);
    size =
        later_sizes_
            .try_emplace(size, stays ? size
                                     : size + one_of<std::int64_t>(
                                                  {1, 2, 4, 4, std::min<std::int64_t>(size, 16)}))
            .first->second;
  }
  return shape;
}

Operand Builder::add_value(Ref ref, bool is_view) {
  const Layout first = layout(ref);
  const Layout later = interpreters_.back().describe(ref).layout;
  for (std::size_t dim = 0; first.shape.size() == later.shape.size() && dim < first.shape.size();
       ++dim) {
    if (first.shape[dim] > 1) later_sizes_[first.shape[dim]] = later.shape[dim];
  }
  values_.push_back({{ref, first}, is_view});
  return values_.back().operand;
}

Operand Builder::finish_input() {
  for (std::size_t c = 0; c < kCalls; ++c) interpreters_[c].load(program_.calls[c]);
  return add_value(input_ref(program_.calls.front().inputs.size() - 1), false);
}

Operand Builder::add_dense_input(DType dtype, const Shape& shape, const MakeBuffer& make) {
  if (!generator_.allows(dtype)) throw NoFit{};
  for (std::size_t c = 0; c < kCalls; ++c) {
    Shape own = shape;
    if (!own.empty()) own[0] = shape_in_call(c, {own[0]})[0];
    Call& call = program_.calls[c];
    call.inputs.push_back({call.buffers.size(), contiguous_layout(dtype, own)});
    call.buffers.push_back(make(own));
  }
  return finish_input();
}

Operand Builder::add_small_input(DType dtype, const Shape& shape) {
  return add_input(dtype, shape, small_numbers(dtype));
}

Operand Builder::add_random_input(DType dtype, const Shape& shape) {
  return add_input(dtype, shape, {});
}

Operand Builder::add_input(DType dtype, const Shape& shape, const Fill& fill) {
  return add_fitting_input(
      dtype, shape, [](const Layout& /*x*/) { return true; }, fill);
}

std::vector<Operand> Builder::adopt_inputs(const Call& first, const Call& second) {
  const std::array sources{&first, &second};
  std::array<std::size_t, kCalls> offsets{};
  for (std::size_t c = 0; c < kCalls; ++c) {
    std::vector<Buffer>& buffers = program_.calls[c].buffers;
    offsets.at(c) = buffers.size();
    buffers.insert(buffers.end(), sources.at(c)->buffers.begin(), sources.at(c)->buffers.end());
  }
  std::vector<Operand> adopted;
  for (std::size_t i = 0; i < first.inputs.size(); ++i, ++adopted_) {
    for (std::size_t c = 0; c < kCalls; ++c) {
      Input& input = program_.calls[c].inputs.emplace_back(sources.at(c)->inputs.at(i));
      input.buffer += offsets.at(c);
      input.requires_grad = false;
    }
    adopted.push_back(finish_input());
  }
  return adopted;
}

std::optional<Operand> Builder::existing(const OperandFilter& fits) {
  return choose([&](const Value& v) { return fits(v.operand) ? 1 : 0; });
}

// The same tensor, passed twice.
std::optional<Operand> Builder::repeat_input(DType dtype, const Shape& shape) {
  const std::vector<Input>& inputs = program_.calls.front().inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].layout.dtype != dtype || inputs[i].layout.shape != shape ||
        layout(input_ref(i)) != inputs[i].layout || !chance(0.08))
      continue;
    for (Call& call : program_.calls) call.inputs.push_back(call.inputs[i]);
    return finish_input();
  }
  return std::nullopt;
}

Operand Builder::add_fitting_input(DType dtype, const Shape& shape, const OperandFilter& fits,
                                   const Fill& fill) {
  const std::int64_t buffers = std::ssize(program_.calls.front().buffers);
  if (!generator_.allows(dtype) || own_inputs() >= kMostInputs) throw NoFit{};
  const bool may_be_unusual = !options_.plain_inputs && generator_.profile.scale == Scale::small;
  if (const auto again = may_be_unusual ? repeat_input(dtype, shape) : std::nullopt) {
    if (!fits(*again)) throw NoFit{};
    return *again;
  }
  const bool overlaps = may_be_unusual && buffers > 0 && chance(0.2);
  const auto host = static_cast<std::size_t>(overlaps ? between(0, buffers - 1) : 0);
  // torch refuses to compile writes to overlapping inputs of different dtypes, so those are rare.
  const bool any_host = !is_bool(dtype) && chance(0.1);
  const bool conj = may_be_unusual && is_complex(dtype) && chance(0.05);
  const bool neg = may_be_unusual && is_inexact(dtype) && !is_float8(dtype) && chance(0.003);
  const std::uint64_t layout_seed = random_.bits();

  for (std::size_t c = 0; c < kCalls; ++c) {
    Call& call = program_.calls[c];
    const Shape own = shape_in_call(c, shape);
    Random layout_random(layout_seed, 0);  // so that the calls agree, as far as their sizes allow
    std::optional<Layout> inside;
    if (overlaps && host < call.buffers.size() && (any_host || call.buffers[host].dtype == dtype)) {
      inside = random_overlap(layout_random, dtype, own, call.buffers[host]);
    }
    const Placement placement = random_placement(layout_random, dtype, own);
    if (c == 0 && !fits(inside.value_or(placement.layout))) throw NoFit{};
    call.inputs.push_back(
        {inside ? host : call.buffers.size(), inside.value_or(placement.layout), conj, neg});
    if (inside) continue;
    call.buffers.push_back(fill ? filled_buffer(random_, dtype, placement.buffer_elements, fill)
                                : random_buffer(random_, dtype, placement.buffer_elements));
  }
  return finish_input();
}

Operand Builder::tensor_of(DType dtype, const Shape& shape) {
  const auto found = choose(
      [&](const Value& v) { return v.operand.dtype == dtype && v.operand.shape == shape ? 1 : 0; });
  return found && chance(0.7) ? *found : add_small_input(dtype, shape);
}

Operand Builder::integers(DType dtype, const Shape& shape, std::int64_t low, std::int64_t high,
                          bool distinct) {
  if (!generator_.allows(dtype) || own_inputs() >= kMostInputs) throw NoFit{};
  for (std::size_t c = 0; c < kCalls; ++c) {
    const Shape own = shape_in_call(c, shape);
    const Shape order =
        permutation(distinct ? std::min<std::int64_t>(high - low + 1, kMostUsualElements) : 0);
    Call& call = program_.calls[c];
    call.inputs.push_back({call.buffers.size(), contiguous_layout(dtype, own)});
    call.buffers.push_back(
        filled_buffer(random_, dtype, numel(own), [&](Random& random, std::int64_t i) {
          return static_cast<Real>(distinct ? low + order[i % order.size()]
                                            : random.between(low, high));
        }));
  }
  return finish_input();
}

Operand Builder::tensor(DTypeFilter allowed, const OperandFilter& fits) {
  if (const std::optional<Operand> x = std::exchange(focus_, std::nullopt)) {
    if (!allowed(x->dtype) || !fits(*x)) throw NoFit{};
    return *x;
  }
  const auto found =
      choose([&](const Value& v) { return allowed(v.operand.dtype) && fits(v.operand) ? 1 : 0; });
  if (!wants_new_input(found ? 0.06 : 0.5)) {
    if (!found) throw NoFit{};
    return *found;
  }
  for (int round = 0; round < 12; ++round) {
    const DType chosen = dtype(allowed);
    const bool like_another = !values_.empty() && chance(0.3);
    const Shape shape = like_another ? values_[between(0, std::ssize(values_) - 1)].operand.shape
                        : options_.large ? random_large_shape(random_)
                                         : random_shape(random_);
    if (fits(contiguous_layout(chosen, shape))) return add_fitting_input(chosen, shape, fits);
  }
  throw NoFit{};
}

Operand Builder::tensor_or_new(DTypeFilter allowed, const OperandFilter& fits, const Shape& shape) {
  if (focus_) return tensor(allowed, fits);
  const auto found = existing([&](const Layout& x) { return allowed(x.dtype) && fits(x); });
  return found && !wants_new_input(0.25) ? *found : add_random_input(dtype(allowed), shape);
}

Operand Builder::filled(DType dtype, const Shape& shape,
                        const std::function<Real(std::int64_t)>& fill) {
  if (own_inputs() >= kMostInputs) throw NoFit{};
  return add_dense_input(dtype, shape, [&](const Shape& own) {
    return filled_buffer(random_, dtype, numel(own),
                         [&](Random& /*from*/, std::int64_t index) { return fill(index); });
  });
}

Operand Builder::broadcastable(const Operand& like, DTypeFilter allowed) {
  const auto found = choose([&](const Value& v) {
    if (!allowed(v.operand.dtype) || !broadcasts_to(v.operand.shape, like.shape)) return 0.0;
    return (v.operand.dtype == like.dtype ? 1 : 0.4) * (Ref{v.operand} == Ref{like} ? 0.1 : 1);
  });
  const bool only_itself = found && Ref{*found} == Ref{like};
  if (!wants_new_input(!found ? 1 : only_itself ? 0.8 : 0.2)) {
    if (!found) throw NoFit{};
    return *found;
  }
  Shape shape = like.shape;
  if (chance(0.3)) {
    shape.erase(shape.begin(), shape.begin() + between(0, std::ssize(shape)) / 2);
    for (std::int64_t& size : shape) size = chance(0.4) ? 1 : size;
    if (chance(0.15)) shape.clear();
  }
  return add_random_input(allowed(like.dtype) && chance(0.7) ? like.dtype : dtype(allowed), shape);
}

Operand Builder::destination(DTypeFilter allowed) {
  if (focus_) return tensor(allowed);
  const auto found = choose([&](const Value& v) {
    if (!allowed(v.operand.dtype) || overlaps_itself(v.operand)) return 0;
    return v.is_view ? 4 : is_input(v.operand) ? 2 : 1;
  });
  return found ? *found : tensor(allowed);
}

Coverage Builder::coverage_of(Ref ref) {
  Coverage coverage;
  for (Interpreter& interpreter : interpreters_) coverage.add(interpreter.expected(ref));
  return coverage;
}

// An op whose result would not hides every bug behind it. Among primitives alone, one rounding too
// many is a plausible fault, so their envelopes must mostly be that narrow.
bool Builder::would_show_a_fault(const Op& op, Ref result) {
  const Coverage coverage = coverage_of(result);
  const auto is_wide = [](const Op& one) {
    return one.pass_through || one.user || is_for_models(op_info(one).family);
  };
  return coverage.shows_faults() &&
         (coverage.shows_slightest_faults() || is_wide(op) ||
          std::ranges::any_of(program_.ops, is_wide) || chance(kKeepWidePrimitive));
}

// Whether the filters allow the op's dtypes. float8 and uint16 to uint64 are only moved and cast,
// since their arithmetic kernels differ between releases and devices.
bool Builder::has_allowed_dtypes(const Op& op, Ref result) const {
  const OpInfo& entry = op_info(op);
  const std::string_view role = role_of(op);
  const bool only_moves_data = op.user || entry.family == Family::view || entry.weight == 0 ||
                               role == "bitcast" || role == "cast" || role == "copy" ||
                               role == "copy_" || role == "cat" || role == "constant";
  std::vector<Ref> refs = operands(op);
  refs.push_back(result);
  return std::all_of(refs.begin(), refs.end(), [&](Ref ref) {
    const DType dtype = layout(ref).dtype;
    return generator_.allows(dtype) && (only_moves_data || !is_storage_only(dtype));
  });
}

// LibTorch may crash on a pass-through op's arguments, so a child process runs it first.
void Builder::require_harmless(const Op& op) const {
  if (!op.pass_through) return;
  Program program = program_;
  program.ops.push_back(op);
  program.outputs = {op_ref(program_.ops.size())};
  expect(pruned(std::move(program)));
}

bool Builder::run_in_every_call(Op& op, bool may_be_unchecked) {
  const Ref result = op_ref(program_.ops.size());
  const bool keep_overflow = chance(kKeepOverflow);
  const bool keep_best_effort = chance(kKeepBestEffort);
  const bool may_be_large = options_.large || options_.may_be_large;
  Step step;
  for (Interpreter& interpreter : interpreters_) {
    interpreter.limit_results(may_be_large || !is_for_models(op_info(op).family)
                                  ? kMostLargeElements
                                  : kMostUsualElements);
    step = interpreter.run(op);
    if (generator_.profile.scale != Scale::small)
      require_suits_real_sizes(program_, result.index, op, interpreter);
    if (step.drifted || (step.overflowed && !keep_overflow) ||
        (step.best_effort && !keep_best_effort))
      return false;
    if (numel(interpreter.describe(result).layout.shape) >
        (may_be_large ? kMostLargeElements : kMostUsualElements))
      return false;
  }
  if (!has_allowed_dtypes(op, result)) return false;
  if (!may_be_unchecked && !would_show_a_fault(op, result) && !chance(kKeepUnchecked)) return false;

  for (const Ref ref : operands(op)) {
    for (Value& value : values_) value.used = value.used || Ref{value.operand} == ref;
  }
  if (!writes(op) && !op_info(op).is_statement) add_value(result, step.is_view);
  if (op_info(op).rule.kind == Rule::Kind::metadata) {
    for (Value& value : values_) value.operand = {value.operand, layout(value.operand)};
  }
  program_.ops.push_back(op);
  return true;
}

bool Builder::try_append(const std::function<Op(Draw&)>& propose, bool may_be_unchecked) {
  return attempt(
      [&](Draw& draw) {
        Op op = propose(draw);
        if (!generator_.allows(op)) throw NoFit{};
        check_arguments(op);
        require_harmless(op);
        op.pick =
            between(0, std::max<std::int64_t>(interpreters_.front().count_results(op), 1) - 1);
        return op;
      },
      may_be_unchecked);
}

bool Builder::try_repeat(const std::function<Op(Draw&)>& propose) { return attempt(propose, true); }

bool Builder::attempt(const std::function<Op(Draw&)>& propose, bool may_be_unchecked) {
  const std::size_t inputs = program_.calls.front().inputs.size();
  std::vector<std::size_t> buffers;
  for (const Call& call : program_.calls) buffers.push_back(call.buffers.size());
  const std::size_t values = values_.size();
  for (Interpreter& interpreter : interpreters_) interpreter.checkpoint();
  try {
    Op op = propose(*this);
    check_arguments(op);
    focus_.reset();
    if (generator_.allows(op) && run_in_every_call(op, may_be_unchecked)) return true;
  } catch (const NoFit&) {
    // Rejected below, like any other unsuitable op.
  } catch (const InvalidProgram&) {
    // Likewise.
  }
  focus_.reset();
  for (Interpreter& interpreter : interpreters_) interpreter.rewind();
  for (std::size_t c = 0; c < kCalls; ++c) {
    program_.calls[c].buffers.resize(buffers[c]);
    program_.calls[c].inputs.resize(inputs);
  }
  values_.resize(values);
  return false;
}

void Builder::must_return(const std::vector<Ref>& refs) {
  for (Value& value : values_)
    value.is_returned = value.is_returned || std::ranges::count(refs, Ref{value.operand}) > 0;
}

// Unused values are returned so that their ops count. Others are returned now and then, since a
// value that is both consumed and returned is where compilers confuse buffers.
void Builder::seal_results(std::size_t first) {
  std::erase_if(values_, [&](const Value& value) {
    const Ref ref = value.operand;
    return !is_input(ref) && ref.index >= first && ref.index + 1 < program_.ops.size() &&
           value.used && !value.is_returned;
  });
}

Program Builder::finish() {
  std::vector<Ref>& outputs = program_.outputs;
  // A graph pass leaves a pattern alone if a value inside it is returned.
  const bool returns_less = chance(options_.keeps_patterns_whole ? 0.8 : 0);
  for (auto value = values_.rbegin(); value != values_.rend(); ++value) {
    if (is_input(value->operand) && !value->used) continue;
    const bool wanted = !value->used || value->is_returned || outputs.empty() ||
                        (!returns_less && chance(is_input(value->operand) ? 0.05 : 0.2));
    if (wanted && outputs.size() < kMostOutputs &&
        (coverage_of(value->operand).shows_faults() || !value->used || value->is_returned)) {
      outputs.insert(outputs.begin(), value->operand);
    }
  }
  return pruned(program_);
}

}  // namespace viewfuzz
