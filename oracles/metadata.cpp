// shape, dtype and layout: an output, or an input after the call, is described differently from
// eager's.
#include "python/render.h"
#include "oracles/oracles.h"

namespace viewfuzz {
namespace {

// `spell` writes the property under test.
template <typename Differs, typename Spell>
Failures compare_tensors(const Evidence& evidence, Kind kind, Differs differs, Spell spell) {
  Failures failures;
  const auto compare = [&](Subject::Role role, const std::vector<SeenTensor>& eager,
                           const std::vector<SeenTensor>& compiled) {
    for (std::size_t i = 0; eager.size() == compiled.size() && i < eager.size(); ++i) {
      if (!differs(eager[i], compiled[i])) continue;
      failures.push_back(
          {.kind = kind,
           .severity = kind == Kind::layout ? Severity::low : Severity::high,
           .subject = {role, i},
           .detail = cat(kind == Kind::layout ? "strides" : name_of(kind), " of ",
                         subject_name(evidence.naming, {role, i}),
                         role == Subject::Role::input ? " after the call: " : ": ",
                         contrast(evidence.backend, spell(eager[i]), spell(compiled[i]))),
           .eager = eager[i].layout});
    }
  };
  compare(Subject::Role::output, evidence.eager.outputs, evidence.compiled.outputs);
  compare(Subject::Role::input, evidence.eager.inputs, evidence.compiled.inputs);
  return failures;
}

// Strides of size-1 dims and of empty tensors address nothing, and nor do those of a subclass.
bool strides_differ(const SeenTensor& eager, const SeenTensor& compiled) {
  const Shape& shape = eager.layout.shape;
  if (shape != compiled.layout.shape || numel(shape) == 0 || compiled.inner) return false;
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
  return compare_tensors(
      evidence, Kind::shape,
      [](const SeenTensor& a, const SeenTensor& b) { return a.layout.shape != b.layout.shape; },
      [](const SeenTensor& tensor) { return python_tuple(tensor.layout.shape); });
}

Failures dtype_oracle(const Evidence& evidence) {
  return compare_tensors(
      evidence, Kind::dtype,
      [](const SeenTensor& a, const SeenTensor& b) { return a.dtype != b.dtype; },
      [](const SeenTensor& tensor) { return tensor.dtype; });
}

Failures layout_oracle(const Evidence& evidence) {
  return compare_tensors(evidence, Kind::layout, strides_differ, [](const SeenTensor& tensor) {
    return python_tuple(tensor.layout.strides);
  });
}

}  // namespace viewfuzz
