// shape, dtype and layout: an output, or an input after the call, is described differently from
// eager's.
#include "oracles/oracles.h"
#include "python/render.h"

namespace viewfuzz {
namespace {

// `spell` writes the property under test.
template <typename Differs, typename Spell>
Failures compare_tensors(const CallResults& results, Kind kind, Differs differs, Spell spell) {
  Failures failures;
  const auto compare = [&](TensorRef::Role role, const std::vector<ObservedTensor>& eager,
                           const std::vector<ObservedTensor>& compiled) {
    for (std::size_t i = 0; eager.size() == compiled.size() && i < eager.size(); ++i) {
      if (!differs(eager[i], compiled[i])) continue;
      failures.push_back(
          {.kind = kind,
           .severity = kind == Kind::layout ? Severity::low : Severity::high,
           .subject = {role, i},
           .detail = cat(kind == Kind::layout ? "strides" : name_of(kind), " of ",
                         subject_name(results.names, {role, i}),
                         role == TensorRef::Role::input ? " after the call: " : ": ",
                         contrast(results.backend, spell(eager[i]), spell(compiled[i]))),
           .eager = eager[i].layout});
    }
  };
  compare(TensorRef::Role::output, results.eager.outputs, results.compiled.outputs);
  compare(TensorRef::Role::input, results.eager.inputs, results.compiled.inputs);
  return failures;
}

// Strides of size-1 dims and of empty tensors address nothing, and nor do those of a subclass.
bool strides_differ(const ObservedTensor& eager, const ObservedTensor& compiled) {
  const Shape& shape = eager.layout.shape;
  if (shape != compiled.layout.shape || numel(shape) == 0 || compiled.inner) return false;
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] > 1 && eager.layout.strides[dim] != compiled.layout.strides[dim]) return true;
  }
  return false;
}

}  // namespace

Failures shape_oracle(const CallResults& results) {
  if (results.eager.outputs.size() != results.compiled.outputs.size()) {
    return {{.kind = Kind::shape,
             .detail = cat("number of outputs: eager ", results.eager.outputs.size(), ", compiled ",
                           results.compiled.outputs.size())}};
  }
  return compare_tensors(
      results, Kind::shape,
      [](const ObservedTensor& a, const ObservedTensor& b) {
        return a.layout.shape != b.layout.shape;
      },
      [](const ObservedTensor& tensor) { return python_tuple(tensor.layout.shape); });
}

Failures dtype_oracle(const CallResults& results) {
  return compare_tensors(
      results, Kind::dtype,
      [](const ObservedTensor& a, const ObservedTensor& b) { return a.dtype != b.dtype; },
      [](const ObservedTensor& tensor) { return tensor.dtype; });
}

Failures layout_oracle(const CallResults& results) {
  return compare_tensors(results, Kind::layout, strides_differ, [](const ObservedTensor& tensor) {
    return python_tuple(tensor.layout.strides);
  });
}

}  // namespace viewfuzz
