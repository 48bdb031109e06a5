#include "script/call_envelopes.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ops/op_table.h"
#include "script/capture.h"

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

// For an ExpectedCall or a MeasuredCall, constant or not.
auto& tensor_of(auto& call, TensorRef subject) {
  return (subject.role == TensorRef::Role::output     ? call.outputs
          : subject.role == TensorRef::Role::gradient ? call.gradients
                                                      : call.buffers)
      .at(subject.index);
}

}  // namespace

CallEnvelopes::CallEnvelopes(const ScriptCall& seen) : seen_(seen) {
  drop_program_if_invalid([&] { program = capture(seen); });
}

void CallEnvelopes::drop_program_if_invalid(const std::function<void()>& action) {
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

// Buffers that were not sent get no bounds.
ExpectedCall CallEnvelopes::from_reference(Strictness strictness) const {
  ExpectedCall expected = expect(program.value(), strictness).front();
  if (seen_.observation.eager.calls.empty()) return expected;
  expected.buffers.resize(eager().buffers.size());
  for (std::size_t i = 0; i < expected.buffers.size(); ++i) {
    if (eager().buffers[i].empty()) expected.buffers[i] = {.shape = {0}};
  }
  return expected;
}

void CallEnvelopes::run_reference() {
  if (program) drop_program_if_invalid([&] { reference_ = from_reference(Strictness::strict); });
  best_effort = reference_.best_effort;
  if (!has_fixed_ops() || !seen_.is_whole || why_eager_is_unusable(reference_, eager())) return;
  for (TensorNumber number = 0; number < tensor_count(); ++number) {
    const TensorRef subject = subject_of(number);
    Coverage coverage;
    coverage.add(tensor_of(reference_, subject));
    const bool is_tight_enough =
        coverage.fraction() >= kWellChecked || (program.value().ops.size() <= kLongProgram &&
                                                !(subject.role == TensorRef::Role::gradient &&
                                                  has_op_without_derivative(program.value())));
    sources_.push_back(is_tight_enough ? tensor_of(reference_, subject).source
                                       : EnvelopeSource::noise_runs);
  }
}

std::size_t CallEnvelopes::tensor_count() const {
  return eager().outputs.size() + eager().gradients.size() + eager().buffers.size();
}

TensorNumber number_in(const ObservedCall& call, TensorRef subject) {
  return subject.index + (subject.role == TensorRef::Role::output ? 0 : call.outputs.size()) +
         (subject.role == TensorRef::Role::buffer ? call.gradients.size() : 0);
}

TensorRef CallEnvelopes::subject_of(TensorNumber number) const {
  if (number < eager().outputs.size()) return {TensorRef::Role::output, number};
  number -= eager().outputs.size();
  if (number < eager().gradients.size()) return {TensorRef::Role::gradient, number};
  return {TensorRef::Role::buffer, number - eager().gradients.size()};
}

bool CallEnvelopes::needs_noise_runs(TensorNumber number) const {
  return number >= sources_.size() || sources_[number] == EnvelopeSource::noise_runs;
}

std::int64_t CallEnvelopes::elements_in(TensorNumber number) const {
  const auto [role, index] = subject_of(number);
  return numel((role == TensorRef::Role::output ? eager().outputs : eager().gradients)
                   .at(index)
                   .layout.shape);
}

// Empty for a tensor that needs no bounds from noise runs, or cannot have any.
MeasuredTensor CallEnvelopes::measurement_of(TensorNumber number) const {
  if (!needs_noise_runs(number) || !seen_.unequal.contains(number)) return {};
  const TensorRef subject = subject_of(number);
  const Bytes& data = data_of(eager(), subject);
  std::optional<DType> dtype;
  Shape shape;
  if (subject.role == TensorRef::Role::buffer) {
    shape = {seen_.buffer_elements.at(subject.index)};
    dtype = seen_.call.buffers.at(subject.index).dtype;
  } else {
    const ObservedTensor& described =
        (subject.role == TensorRef::Role::output ? eager().outputs
                                                 : eager().gradients)[subject.index];
    shape = described.layout.shape;
    dtype = dtype_named(described.dtype);
  }
  const std::int64_t sent =
      seen_.is_whole ? numel(shape) : std::ssize(seen_.unequal.at(number).places);
  // A dtype that we do not know gets no bounds, and stays in doubt unless it is explained.
  if (!dtype || std::ssize(data) != sent * size_of(*dtype)) return {};
  const auto found = spreads_.tensors.find(number);
  const Spread spread = found == spreads_.tensors.end() ? Spread{} : found->second;
  return {*dtype,
          shape,
          data,
          spread.distance,
          spread.overflows,
          seen_.is_whole ? Shape{} : seen_.unequal.at(number).places};
}

ExpectedCall CallEnvelopes::expected(Strictness strictness) const {
  ExpectedCall call = strictness == Strictness::strict || sources_.empty()
                          ? reference_
                          : from_reference(strictness);
  MeasuredCall measurements;
  const auto make_room = [&](auto& tensors) {
    tensors.outputs.resize(eager().outputs.size());
    tensors.gradients.resize(eager().gradients.size());
    tensors.buffers.resize(eager().buffers.size());
  };
  make_room(call);
  make_room(measurements);
  for (TensorNumber number = 0; number < tensor_count(); ++number)
    tensor_of(measurements, subject_of(number)) = measurement_of(number);

  Expectation measured = expect(measurements, strictness);
  for (TensorNumber number = 0; number < tensor_count(); ++number) {
    if (!needs_noise_runs(number)) continue;
    ExpectedTensor& tensor = tensor_of(call, subject_of(number));
    const bool may_be_a_copy = tensor.may_be_a_copy;  // only the reference knows this
    tensor = std::move(tensor_of(measured.front(), subject_of(number)));
    tensor.may_be_a_copy = may_be_a_copy;
  }
  return call;
}

bool CallEnvelopes::reference_leaves_doubt(TensorNumber number) const {
  const TensorRef subject = subject_of(number);
  const ExpectedTensor& tensor = tensor_of(reference_, subject);
  const DType part = part_of(tensor.dtype);
  const Bytes& right = data_of(eager(), subject);
  const Bytes& seen = data_of(seen_.observation.compiled.calls.at(0), subject);
  for (std::size_t i = 0; i < tensor.bounds.size(); ++i) {
    const Bound& bound = tensor.bounds[i];
    const std::uint64_t bits = bits_at(right.data(), i, part);
    // Some bounds are wide because torch promises no more, which leaves no doubt: those for the
    // bits of a NaN, and for what an op with a rule makes of an infinity.
    const bool is_unspecified = bound.mask != 0 || (!std::isfinite(decode(bits, part)) &&
                                                    !has_pass_through(program.value()));
    if (bits != bits_at(seen.data(), i, part) && !is_checked(bound, part) && !is_unspecified)
      return true;
  }
  return false;
}

std::optional<TensorNumber> CallEnvelopes::first_in_doubt() const {
  for (const auto& [number, unequal] : seen_.unequal) {
    const auto spread = spreads_.tensors.find(number);
    const bool is_explained = spread != spreads_.tensors.end() && !spread->second.unexplained;
    if (!is_explained && (needs_noise_runs(number) || reference_leaves_doubt(number)))
      return number;
  }
  return std::nullopt;
}

Coverage CallEnvelopes::coverage() const {
  Coverage coverage;
  for (TensorNumber number = 0; number < tensor_count() - eager().buffers.size(); ++number) {
    const auto unequal = seen_.unequal.find(number);
    Coverage own{elements_in(number), elements_in(number), elements_in(number)};
    if (unequal != seen_.unequal.end()) own.checked -= unequal->second.count;
    if (Coverage by_reference; unequal != seen_.unequal.end() && !needs_noise_runs(number)) {
      by_reference.add(tensor_of(reference_, subject_of(number)));
      own.checked = std::max(own.checked, by_reference.checked);
    }
    coverage = {coverage.checked + own.checked, coverage.total + own.total,
                coverage.bounded + own.bounded};
  }
  return coverage;
}

double CallEnvelopes::widest() const {
  double widest = 0;
  for (const auto& [number, spread] : spreads_.tensors) {
    if (needs_noise_runs(number) && number < eager().outputs.size() && spread.largest > 0 &&
        std::isfinite(spread.distance))
      widest = std::max(widest, kNoiseRunFactor * spread.distance / spread.largest);
  }
  return widest;
}

}  // namespace viewfuzz
