// The interpreter's backward pass.
#include <algorithm>

#include "base/error.h"
#include "reference/interpreter.h"

namespace viewfuzz {
namespace {

// What the `index`th element of the `output`th output is weighted by. backward() in
// src/runtime/support.py has the same formula.
Real tangent(std::size_t output, std::size_t index, std::size_t part) {
  return static_cast<Real>((index + output) % 3 + 1) * (part == 0 ? 1 : -1);
}

}  // namespace

// A gradient has a number for each element, but the tape has only one for each place in memory.
void Interpreter::add_leaf(const Value& leaf) {
  const Layout& layout = leaf.tensor.layout;
  bool overlaps = overlaps_itself(layout);
  for (const Value& other : leaves_) {
    overlaps = overlaps ||
               (other.storage == leaf.storage && share_bytes(layout, 0, other.tensor.layout, 0));
  }
  if (overlaps)
    throw InvalidProgram("inputs that require grad may not overlap themselves or each other");
  Elements all = elements(leaf);
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t part = 0; part < parts_in(all.dtype()); ++part) all.record(tape_, i, part, {});
  }
  leaves_.push_back(leaf);
}

std::vector<aten::Tensor> Interpreter::leaf_tensors() const {
  std::vector<aten::Tensor> tensors;
  tensors.reserve(leaves_.size());
  for (const Value& leaf : leaves_) tensors.push_back(leaf.tensor);
  return tensors;
}

bool Interpreter::leaves_a_broken_backward(std::size_t ops_before_break) const {
  if (leaves_.empty()) return false;
  std::vector<aten::Tensor> roots;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (!loaded_[i].requires_grad && aten::requires_grad(inputs_[i].tensor))
      roots.push_back(inputs_[i].tensor);
  }
  for (std::size_t i = 0; i < ops_before_break; ++i) {
    if (aten::requires_grad(results_[i].tensor)) roots.push_back(results_[i].tensor);
  }
  return !roots.empty() &&
         (overwrote_saved_tensor_ || !aten::is_differentiable(roots, leaf_tensors()));
}

std::vector<ExpectedTensor> Interpreter::gradients(const std::vector<Ref>& outputs, Step& step) {
  if (leaves_.empty()) return {};
  std::vector<aten::Tensor> roots;
  std::vector<aten::Tensor> tangents;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Value& output = value(outputs[k]);
    if (!aten::requires_grad(output.tensor)) continue;
    const Elements all = elements(output);
    Bytes data;
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (std::size_t part = 0; part < parts_in(all.dtype()); ++part) {
        const Tape::Edge edge = all.edge(i, part, interval::point(tangent(k, i, part)));
        tape_.seed(edge.from, edge.slope);
        append_bits(data, encode(tangent(k, i, part), part_of(all.dtype())), all.dtype());
      }
    }
    roots.push_back(output.tensor);
    tangents.push_back(aten::from_bytes(all.dtype(), all.shape(), data));
  }
  const std::vector<aten::Tensor> eager_gradients =
      aten::gradients(roots, tangents, leaf_tensors());
  tape_.run_backward();

  // The tape does not say which ops lie between a leaf and the outputs, so all of them count.
  const EnvelopeSource source = std::ranges::max_element(storages_, {}, &Storage::source)->source;
  std::vector<ExpectedTensor> found;
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    const Elements leaf = elements(leaves_[k]);
    const Value gradient = allocate(eager_gradients[k]);
    storages_.back().from_float_arithmetic = true;
    storages_.back().source = source;
    Elements all = elements(gradient);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto read = [&](std::size_t part) {
        const Tape::Edge edge = leaf.edge(i, part, interval::point(1));
        return interval::either_zero(interval::mul(tape_.gradient(edge.from), edge.slope));
      };
      const ComplexInterval number{read(0), read(parts_in(all.dtype()) - 1)};
      all.store(
          i, interval::is_finite(number.re) && interval::is_finite(number.im) ? number : kUnknown);
      if (all.contains_eager_value(i)) continue;
      step.drifted = true;
      all.store(i, kUnknown);
    }
    found.push_back(expected(gradient));
  }
  return found;
}

}  // namespace viewfuzz
