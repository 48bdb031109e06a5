#include "script/call_envelopes.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ops/op_table.h"
#include "reference/expect.h"
#include "script/capture.h"
#include "script/measured.h"

namespace viewfuzz {
namespace {

// Intervals grow with each layer of a model, and past this many ops they may say little.
constexpr std::size_t kLongProgram = 40;
constexpr double kWellChecked = 0.9;

bool has_op_without_derivative(const Program& program) {
  return std::any_of(program.ops.begin(), program.ops.end(), [](const Op& op) {
    const Rule& rule = op_info(op).rule;
    return op.pass_through ||
           (rule.kind == Rule::Kind::pointwise && rule.slope == nullptr && rule.formula != nullptr);
  });
}

// For an ExpectedCall, constant or not.
auto& tensor_of(auto& call, TensorRef subject) {
  return (subject.role == TensorRef::Role::output     ? call.outputs
          : subject.role == TensorRef::Role::gradient ? call.gradients
                                                      : call.buffers)
      .at(subject.index);
}

}  // namespace

CallEnvelopes::CallEnvelopes(const ScriptCall& seen) : seen_(seen) {
  catching_rejections([&] { program = capture(seen); });
}

void CallEnvelopes::catching_rejections(const std::function<void()>& action) {
  try {
    action();
    return;
  } catch (const UndefinedBehaviour& error) {
    uncaptured = undefined = error.what();
  } catch (const InvalidProgram& error) {
    uncaptured = error.what();
    if (seen_.trace.collides)
      undefined = "undefined behaviour: an indexed write sends several values to one place";
  }
  program.reset();
}

// The program's answer, for the buffers that were sent.
ExpectedCall CallEnvelopes::from_reference(Strictness strictness) const {
  ExpectedCall expected = expect(program.value(), strictness).front();
  if (seen_.observation.eager.calls.empty()) return expected;
  expected.buffers.resize(eager().buffers.size());
  for (std::size_t i = 0; i < expected.buffers.size(); ++i) {
    if (eager().buffers[i].empty()) expected.buffers[i] = {.shape = {0}};
  }
  return expected;
}

void CallEnvelopes::derive() {
  if (program) catching_rejections([&] { derived_ = from_reference(Strictness::strict); });
  best_effort = derived_.best_effort;
  if (!has_fixed_ops() || !seen_.is_whole || why_eager_is_unusable(derived_, eager())) return;
  for (TensorNumber number = 0; number < tensor_count(); ++number) {
    const TensorRef subject = subject_of(number);
    Coverage coverage;
    coverage.add(tensor_of(derived_, subject));
    by_rule_.push_back(coverage.fraction() >= kWellChecked ||
                       (program.value().ops.size() <= kLongProgram &&
                        !(subject.role == TensorRef::Role::gradient &&
                          has_op_without_derivative(program.value()))));
  }
}

std::size_t CallEnvelopes::tensor_count() const {
  return eager().outputs.size() + eager().gradients.size() + eager().buffers.size();
}

TensorNumber CallEnvelopes::number_of(TensorRef subject) const {
  return subject.index + (subject.role == TensorRef::Role::output ? 0 : eager().outputs.size()) +
         (subject.role == TensorRef::Role::buffer ? eager().gradients.size() : 0);
}

TensorRef CallEnvelopes::subject_of(TensorNumber number) const {
  if (number < eager().outputs.size()) return {TensorRef::Role::output, number};
  number -= eager().outputs.size();
  if (number < eager().gradients.size()) return {TensorRef::Role::gradient, number};
  return {TensorRef::Role::buffer, number - eager().gradients.size()};
}

bool CallEnvelopes::is_by_rule(TensorNumber number) const {
  return number < by_rule_.size() && by_rule_[number];
}

std::int64_t CallEnvelopes::elements_in(TensorNumber number) const {
  const auto [role, index] = subject_of(number);
  return numel((role == TensorRef::Role::output ? eager().outputs : eager().gradients)
                   .at(index)
                   .layout.shape);
}

ExpectedCall CallEnvelopes::expected(Strictness strictness) const {
  ExpectedCall call =
      strictness == Strictness::strict || by_rule_.empty() ? derived_ : from_reference(strictness);
  call.outputs.resize(eager().outputs.size());
  call.gradients.resize(eager().gradients.size());
  call.buffers.resize(eager().buffers.size());
  for (TensorNumber number = 0; number < tensor_count(); ++number) {
    if (is_by_rule(number)) continue;
    const TensorRef subject = subject_of(number);
    ExpectedTensor& tensor = tensor_of(call, subject);
    tensor.bounds.clear();
    if (!seen_.unequal.contains(number)) continue;

    const Bytes& data = data_of(eager(), subject);
    std::optional<DType> dtype;
    if (subject.role == TensorRef::Role::buffer) {
      tensor.shape = {seen_.buffer_elements.at(subject.index)};
      dtype = seen_.call.buffers.at(subject.index).dtype;
    } else {
      const ObservedTensor& described =
          (subject.role == TensorRef::Role::output ? eager().outputs
                                                   : eager().gradients)[subject.index];
      tensor.shape = described.layout.shape;
      dtype = dtype_named(described.dtype);
    }
    const std::int64_t sent =
        seen_.is_whole ? numel(tensor.shape) : std::ssize(seen_.unequal.at(number).places);
    // A dtype that we do not know gets no bounds, and stays in doubt unless it is explained.
    if (!dtype || std::ssize(data) != sent * size_of(*dtype)) continue;
    if (!seen_.is_whole) tensor.shape = {};
    const auto spread = spreads_.tensors.find(number);
    tensor.dtype = *dtype;
    tensor.bounds = measured_bounds(
        *dtype, data, spread == spreads_.tensors.end() ? Spread{} : spread->second, strictness);
  }
  return call;
}

bool CallEnvelopes::rule_leaves_doubt(TensorNumber number) const {
  const TensorRef subject = subject_of(number);
  const ExpectedTensor& tensor = tensor_of(derived_, subject);
  const DType part = part_of(tensor.dtype);
  const Bytes& right = data_of(eager(), subject);
  const Bytes& seen = data_of(seen_.observation.compiled.calls.at(0), subject);
  for (std::size_t i = 0; i < tensor.bounds.size(); ++i) {
    const Bound& bound = tensor.bounds[i];
    const std::uint64_t bits = bits_at(right.data(), i, part);
    // Such a bound is wide because torch promises no more, and not because intervals have grown:
    // the bits of a NaN, or what an op with a rule makes of an infinity.
    const bool is_open = bound.mask != 0 ||
                         (!std::isfinite(decode(bits, part)) && !has_pass_through(program.value()));
    if (bits != bits_at(seen.data(), i, part) && !is_checked(bound, part) && !is_open) return true;
  }
  return false;
}

std::optional<TensorNumber> CallEnvelopes::first_in_doubt() const {
  for (const auto& [number, unequal] : seen_.unequal) {
    const auto spread = spreads_.tensors.find(number);
    const bool is_explained = spread != spreads_.tensors.end() && !spread->second.unexplained;
    if (!is_explained && (!is_by_rule(number) || rule_leaves_doubt(number))) return number;
  }
  return std::nullopt;
}

Coverage CallEnvelopes::coverage() const {
  Coverage coverage;
  for (TensorNumber number = 0; number < tensor_count() - eager().buffers.size(); ++number) {
    const auto unequal = seen_.unequal.find(number);
    Coverage own{elements_in(number), elements_in(number), elements_in(number)};
    if (unequal != seen_.unequal.end()) own.checked -= unequal->second.count;
    if (Coverage by_rule; unequal != seen_.unequal.end() && is_by_rule(number)) {
      by_rule.add(tensor_of(derived_, subject_of(number)));
      own.checked = std::max(own.checked, by_rule.checked);
    }
    coverage = {coverage.checked + own.checked, coverage.total + own.total,
                coverage.bounded + own.bounded};
  }
  return coverage;
}

double CallEnvelopes::widest() const {
  double widest = 0;
  for (const auto& [number, spread] : spreads_.tensors) {
    if (!is_by_rule(number) && number < eager().outputs.size())
      widest = std::max(widest, relative_width(spread));
  }
  return widest;
}

}  // namespace viewfuzz
