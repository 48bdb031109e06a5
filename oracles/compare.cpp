// What the oracles have in common.
#include <algorithm>

#include "ir/environment.h"
#include "oracles/oracles.h"
#include "python/render.h"

namespace viewfuzz {
namespace {

bool is_buffer(TensorRef subject) { return subject.role == TensorRef::Role::buffer; }
bool is_gradient(TensorRef subject) { return subject.role == TensorRef::Role::gradient; }

const ExpectedTensor& expected_of(const ExpectedCall& call, TensorRef subject) {
  return (is_buffer(subject)     ? call.buffers
          : is_gradient(subject) ? call.gradients
                                 : call.outputs)
      .at(subject.index);
}

// Holds copies, so that it outlives the results.
struct DifferenceWriter {
  DType dtype;
  Shape shape;
  std::string name;
  bool is_buffer;
  Backend backend;
  Bytes eager;
  Bytes compiled;
  std::vector<std::int64_t> places;

  std::string operator()(std::size_t index) const {
    const DType part = part_of(dtype);
    const std::uint64_t right = bits_at(eager.data(), index, part);
    const std::uint64_t wrong = bits_at(compiled.data(), index, part);
    std::string right_text = spell_number(decode(right, part), part);
    std::string wrong_text = spell_number(decode(wrong, part), part);
    if (right_text == wrong_text) {
      right_text += cat(" (0x", std::hex, right, ')');
      wrong_text += cat(" (0x", std::hex, wrong, ')');
    }
    const std::size_t element = index / parts_in(dtype);
    const std::string where =
        subscript(shape, places.empty() ? static_cast<std::int64_t>(element) : places.at(element));
    return cat(name, name.find_first_of(" [") != std::string::npos && !where.empty() ? " at " : "",
               where,
               is_real(dtype)   ? ""
               : index % 2 == 0 ? ", real part"
                                : ", imaginary part",
               is_buffer ? " after the call" : "", ": ", contrast(backend, right_text, wrong_text));
  }
};

std::vector<std::size_t> all_violations(const ExpectedTensor& expected, const Bytes& data) {
  const DType part = part_of(expected.dtype);
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < expected.bounds.size(); ++i) {
    if (!allows(expected.bounds[i], bits_at(data.data(), i, part), part)) indices.push_back(i);
  }
  return indices;
}

}  // namespace

std::string contrast(const Backend& backend, std::string_view right, std::string_view wrong) {
  return backend == Backend::uncompiled ? cat("plain ", right, ", subclass ", wrong)
                                        : cat("eager ", right, ", compiled ", wrong);
}

TensorNames tensor_names(const Call& call, std::size_t outputs) {
  TensorNames names{.buffer_shapes = std::vector<std::optional<Shape>>(call.buffers.size())};
  for (std::size_t i = 0; i < call.buffers.size(); ++i)
    names.buffers.push_back(buffer_name(call, i));
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    const Input& input = call.inputs[i];
    names.inputs.push_back(input_name(call, i));
    if (owns_buffer(call, i)) names.buffer_shapes[input.buffer] = input.layout.shape;
    if (input.requires_grad && first_equal_input(call, i) == i)
      names.gradients.push_back(names.inputs.back() + ".grad");
  }
  for (std::size_t i = 0; i < outputs; ++i)
    names.outputs.push_back(outputs == 1 ? "output" : cat("output ", i));
  return names;
}

const std::string& subject_name(const TensorNames& names, TensorRef subject) {
  return (subject.role == TensorRef::Role::input ? names.inputs
          : is_buffer(subject)                   ? names.buffers
          : is_gradient(subject)                 ? names.gradients
                                                 : names.outputs)
      .at(subject.index);
}

const Bytes& data_of(const ObservedCall& call, TensorRef subject) {
  return is_buffer(subject)
             ? call.buffers.at(subject.index)
             : (is_gradient(subject) ? call.gradients : call.outputs).at(subject.index).data;
}

Shape shape_of(const TensorNames& names, TensorRef subject, const ExpectedTensor& expected) {
  return is_buffer(subject) ? names.buffer_shapes.at(subject.index).value_or(expected.shape)
                            : expected.shape;
}

std::vector<std::size_t> comparable_outputs(const CallResults& results) {
  std::vector<std::size_t> indices;
  if (results.eager.outputs.size() != results.compiled.outputs.size()) return indices;
  for (std::size_t i = 0; i < results.eager.outputs.size(); ++i) {
    const ObservedTensor& eager = results.eager.outputs[i];
    const ObservedTensor& compiled = results.compiled.outputs[i];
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

std::optional<Failure> compare_elements(const CallResults& results, TensorRef subject) {
  const Bytes& data = data_of(results.compiled, subject);
  const ExpectedTensor& strict = expected_of(results.strict, subject);
  if (data.size() != data_of(results.eager, subject).size()) return std::nullopt;
  const std::optional<std::size_t> strictly = first_violation(strict, data);
  if (!strictly) return std::nullopt;

  const ExpectedTensor& lenient = expected_of(results.lenient(), subject);
  const std::optional<std::size_t> leniently = first_violation(lenient, data);
  const std::size_t index = leniently.value_or(*strictly);
  DifferenceWriter writer{strict.dtype,
                          shape_of(results.names, subject, strict),
                          subject_name(results.names, subject),
                          is_buffer(subject),
                          results.backend,
                          data_of(results.eager, subject),
                          data,
                          strict.places};
  return Failure{.kind = is_buffer(subject)     ? Kind::mutation
                         : is_gradient(subject) ? Kind::grad
                                                : Kind::value,
                 .severity = leniently ? Severity::high : Severity::low,
                 .subject = subject,
                 .detail = writer(index),
                 .allowed = leniently ? lenient : strict,
                 .first_wrong = index,
                 .wrong = all_violations(leniently ? lenient : strict, data),
                 .detail_at = std::move(writer)};
}

}  // namespace viewfuzz
