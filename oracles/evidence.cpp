// What the oracles have in common.
#include <algorithm>

#include "ir/environment.h"
#include "python/render.h"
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
      subscript(shape_of(evidence.naming, subject, expected_of(evidence.strict, subject)),
                static_cast<std::int64_t>(index / parts_in(dtype)));
  const std::string name = subject_name(evidence.naming, subject);
  return cat(name, name.find_first_of(" [") != std::string::npos && !where.empty() ? " at " : "",
             where,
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

Naming naming_of(const Call& call, std::size_t outputs) {
  Naming naming{.buffer_shapes = std::vector<std::optional<Shape>>(call.buffers.size())};
  for (std::size_t i = 0; i < call.buffers.size(); ++i)
    naming.buffers.push_back(buffer_name(call, i));
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const Input& input = call.inputs[i];
    naming.inputs.push_back(input_name(call, i));
    if (owns_buffer(call, i)) naming.buffer_shapes[input.buffer] = input.layout.shape;
    if (input.requires_grad && first_equal_input(call, i) == i)
      naming.gradients.push_back(naming.inputs.back() + ".grad");
  }
  for (std::size_t i = 0; i < outputs; ++i)
    naming.outputs.push_back(outputs == 1 ? "output" : cat("output ", i));
  return naming;
}

const std::string& subject_name(const Naming& naming, Subject subject) {
  return (subject.role == Subject::Role::input ? naming.inputs
          : is_buffer(subject)                 ? naming.buffers
          : is_gradient(subject)               ? naming.gradients
                                               : naming.outputs)
      .at(subject.index);
}

const Bytes& data_of(const SeenCall& call, Subject subject) {
  return is_buffer(subject)
             ? call.buffers.at(subject.index)
             : (is_gradient(subject) ? call.gradients : call.outputs).at(subject.index).data;
}

Shape shape_of(const Naming& naming, Subject subject, const ExpectedTensor& expected) {
  return is_buffer(subject) ? naming.buffer_shapes.at(subject.index).value_or(expected.shape)
                            : expected.shape;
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
