// What the oracles have in common.
#include <algorithm>

#include "ir/environment.h"
#include "ir/python.h"
#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

bool is_buffer(Subject subject) { return subject.role == Subject::Role::buffer; }
bool is_gradient(Subject subject) { return subject.role == Subject::Role::gradient; }

const ExpectedTensor& expected_of(const ExpectedCall& call, Subject subject) {
  return (is_buffer(subject)     ? call.buffers
          : is_gradient(subject) ? call.gradients
                                 : call.outputs)
      .at(subject.index);
}

const Bytes& data_of(const SeenCall& call, Subject subject) {
  return is_buffer(subject)
             ? call.buffers.at(subject.index)
             : (is_gradient(subject) ? call.gradients : call.outputs).at(subject.index).data;
}

// A buffer is flat, but a person knows it by the shape of the input that fills it.
Shape shape_of(const Evidence& evidence, Subject subject) {
  for (std::size_t i = 0; is_buffer(subject) && i < evidence.call.inputs.size(); ++i) {
    if (input_name(evidence.call, i) == buffer_name(evidence.call, subject.index)) {
      return evidence.call.inputs[i].layout.shape;
    }
  }
  return expected_of(evidence.strict, subject).shape;
}

std::string describe_difference(const Evidence& evidence, Subject subject, std::size_t index) {
  const DType dtype = expected_of(evidence.strict, subject).dtype;
  const DType part = part_of(dtype);
  const std::uint64_t eager = bits_at(data_of(evidence.eager, subject).data(), index, part);
  const std::uint64_t compiled = bits_at(data_of(evidence.compiled, subject).data(), index, part);
  std::string eager_text = spell_number(decode(eager, part), part);
  std::string compiled_text = spell_number(decode(compiled, part), part);
  if (eager_text == compiled_text) {
    eager_text += cat(" (0x", std::hex, eager, ')');
    compiled_text += cat(" (0x", std::hex, compiled, ')');
  }
  const std::string where =
      subscript(shape_of(evidence, subject), static_cast<std::int64_t>(index / parts_in(dtype)));
  const std::string name = subject_name(evidence, subject);
  return cat(name, name.find(' ') != std::string::npos && !where.empty() ? " at " : "", where,
             is_real(dtype)   ? ""
             : index % 2 == 0 ? ", real part"
                              : ", imaginary part",
             is_buffer(subject) ? " after the call" : "", ": ",
             contrast(evidence.backend, eager_text, compiled_text));
}

}  // namespace

std::string contrast(const std::string& backend, std::string_view right, std::string_view wrong) {
  return backend == kUncompiled ? cat("plain ", right, ", subclass ", wrong)
                                : cat("eager ", right, ", compiled ", wrong);
}

std::string subject_name(const Evidence& evidence, Subject subject) {
  if (subject.role == Subject::Role::input) return input_name(evidence.call, subject.index);
  if (is_buffer(subject)) return buffer_name(evidence.call, subject.index);
  const std::vector<Input>& inputs = evidence.call.inputs;
  for (std::size_t i = 0, leaves = 0; is_gradient(subject) && i < inputs.size(); ++i) {
    const bool is_leaf = inputs[i].requires_grad &&
                         &*std::find(inputs.begin(), inputs.end(), inputs[i]) == &inputs[i];
    if (is_leaf && leaves++ == subject.index) return input_name(evidence.call, i) + ".grad";
  }
  return evidence.eager.outputs.size() == 1 ? "output" : cat("output ", subject.index);
}

std::vector<std::size_t> comparable_outputs(const Evidence& evidence) {
  std::vector<std::size_t> indices;
  if (evidence.eager.outputs.size() != evidence.compiled.outputs.size()) return indices;
  for (std::size_t i = 0; i < evidence.eager.outputs.size(); ++i) {
    const SeenTensor& eager = evidence.eager.outputs[i];
    const SeenTensor& compiled = evidence.compiled.outputs[i];
    if (eager.dtype == compiled.dtype && eager.layout.shape == compiled.layout.shape)
      indices.push_back(i);
  }
  return indices;
}

std::optional<std::size_t> first_violation(const ExpectedTensor& expected, const Bytes& data) {
  const DType part = part_of(expected.dtype);
  for (std::size_t i = 0; i < expected.bounds.size(); ++i) {
    if (!allows(expected.bounds[i], bits_at(data.data(), i, part), part)) return i;
  }
  return std::nullopt;
}

std::optional<Failure> compare_elements(const Evidence& evidence, Subject subject) {
  const Bytes& data = data_of(evidence.compiled, subject);
  const ExpectedTensor& strict = expected_of(evidence.strict, subject);
  if (data.size() != data_of(evidence.eager, subject).size()) return std::nullopt;
  const std::optional<std::size_t> strictly = first_violation(strict, data);
  if (!strictly) return std::nullopt;

  const ExpectedTensor& lenient = expected_of(evidence.lenient(), subject);
  const std::optional<std::size_t> leniently = first_violation(lenient, data);
  const std::size_t index = leniently.value_or(*strictly);
  return Failure{.kind = is_buffer(subject)     ? Kind::mutation
                         : is_gradient(subject) ? Kind::grad
                                                : Kind::value,
                 .severity = leniently ? Severity::high : Severity::low,
                 .subject = subject,
                 .detail = describe_difference(evidence, subject, index),
                 .allowed = leniently ? lenient : strict,
                 .first_wrong = index};
}

}  // namespace viewfuzz
