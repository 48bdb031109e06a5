// shape, dtype and layout: an output is described differently from eager's.
#include "ir/python.h"
#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

// `spell` writes the property under test.
template <typename Differs, typename Spell>
Failures compare_outputs(const Evidence& evidence, Kind kind, Differs differs, Spell spell) {
  Failures failures;
  if (evidence.eager.outputs.size() != evidence.compiled.outputs.size()) return failures;
  for (std::size_t i = 0; i < evidence.eager.outputs.size(); ++i) {
    const SeenTensor& eager = evidence.eager.outputs[i];
    const SeenTensor& compiled = evidence.compiled.outputs[i];
    if (!differs(eager, compiled)) continue;
    const Subject subject{Subject::Role::output, i};
    failures.push_back({.kind = kind,
                        .severity = kind == Kind::layout ? Severity::low : Severity::high,
                        .subject = subject,
                        .detail = cat(kind == Kind::layout ? "strides" : name_of(kind), " of ",
                                      subject_name(evidence, subject), ": eager ", spell(eager),
                                      ", compiled ", spell(compiled)),
                        .eager = eager.layout});
  }
  return failures;
}

// Strides of size-1 dims and of empty tensors address nothing.
bool strides_differ(const SeenTensor& eager, const SeenTensor& compiled) {
  const Shape& shape = eager.layout.shape;
  if (shape != compiled.layout.shape || numel(shape) == 0) return false;
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] > 1 && eager.layout.strides[dim] != compiled.layout.strides[dim]) return true;
  }
  return false;
}

}  // namespace

Failures shape_oracle(const Evidence& evidence) {
  if (evidence.eager.outputs.size() != evidence.compiled.outputs.size()) {
    return {{.kind = Kind::shape,
             .detail = cat("number of outputs: eager ", evidence.eager.outputs.size(),
                           ", compiled ", evidence.compiled.outputs.size())}};
  }
  return compare_outputs(
      evidence, Kind::shape,
      [](const SeenTensor& a, const SeenTensor& b) { return a.layout.shape != b.layout.shape; },
      [](const SeenTensor& tensor) { return python_tuple(tensor.layout.shape); });
}

Failures dtype_oracle(const Evidence& evidence) {
  return compare_outputs(
      evidence, Kind::dtype,
      [](const SeenTensor& a, const SeenTensor& b) { return a.dtype != b.dtype; },
      [](const SeenTensor& tensor) { return tensor.dtype; });
}

Failures layout_oracle(const Evidence& evidence) {
  return compare_outputs(evidence, Kind::layout, strides_differ, [](const SeenTensor& tensor) {
    return python_tuple(tensor.layout.strides);
  });
}

}  // namespace viewfuzz
