// Read-after-write and write-after-read hazards that a compiler must preserve, with random ops in
// each role.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

Operand writable_input(MotifWriter& m) {
  return m.draw.add_random_input(m.draw.dtype(is_any), random_shape(m.random));
}

// A tensor of zeros or ones, which constant folding sees through.
Operand with_identity(MotifWriter& m, const Operand& x) {
  const bool adds = m.random.chance(0.6);
  Shape shape = x.shape;
  for (std::int64_t& size : shape) size = m.random.chance(0.2) ? 1 : size;
  const int value = (adds ? 0 : 1) + (m.random.chance(0.2) ? 1 : 0);
  return m.op(adds ? "aten::add.Tensor" : "aten::mul.Tensor",
              {x, m.op("aten::full", {shape, value, x.dtype})});
}

Operand perhaps_viewed(MotifWriter& m, const Operand& x, double probability) {
  if (!m.random.chance(probability)) return x;
  return m.any_op(m.random.one_of({Family::view, Family::view, Family::bitcast}), x);
}

}  // namespace

// A value is computed from an input, or copied to another, and then the input is written to.
void late_write(MotifWriter& m) {
  const Operand x = writable_input(m);
  const Operand source = perhaps_viewed(m, x, 0.4);
  if (m.random.chance(0.15)) {
    const Operand other = m.draw.add_random_input(source.dtype, source.shape);
    const bool sliced = rank(source) > 0 && m.random.chance(0.5);
    m.op("aten::copy_", {sliced ? m.slice(other, 0, 0, None{}) : other, source});
  } else {
    Operand result =
        m.random.chance(0.15)
            ? with_identity(m, source)
            : m.any_op(
                  m.random.one_of({Family::copy, Family::copy, Family::index, Family::arithmetic}),
                  source);
    if (m.random.chance(0.25)) result = m.any_op(Family::write, result);
    perhaps_viewed(m, result, 0.3);
  }
  m.any_op(Family::write, perhaps_viewed(m, x, 0.4));
}

// A tensor is overwritten with its own elements in another order.
void self_assignment(MotifWriter& m) {
  Shape shape = m.random.chance(0.1) ? Shape{m.random.between(60, 90), 5} : random_shape(m.random);
  shape.push_back(shape.empty() ? 3 : shape.back());
  if (numel(shape) > kMostUsualElements) shape = {8, 8};
  const Operand x = m.draw.add_random_input(m.draw.dtype(is_real_number), shape);
  if (m.random.chance(0.4)) m.any_op(Family::write, x);
  const std::int64_t dim = m.draw.dim(x);
  const std::int64_t way = m.random.between(0, rank(x) > 1 ? 2 : 1);
  const Operand moved = way == 0   ? m.op("aten::flip", {x, Shape{dim}})
                        : way == 1 ? m.op("aten::roll", {x, Shape{1}, Shape{dim}})
                                   : m.op("aten::clone", {m.transposed(x)});
  m.op(m.random.one_of({"aten::copy_", "aten::copy_", "aten::add_.Tensor", "python::foreach_add_"}),
       {x, moved});
}

// Several views of one intermediate are returned.
void sibling_views(MotifWriter& m) {
  const Operand base = m.any_op(Family::arithmetic, m.draw.tensor());
  for (int count = m.random.one_of({2, 2, 3}); count > 0; --count) {
    const Operand view = perhaps_viewed(m, base, 0.3);
    const bool has_pairs =
        is_float(view.dtype) && size_of(view.dtype) >= 4 && numel(view.shape) % 2 == 0;
    if (has_pairs && m.random.chance(0.3)) {
      m.op("aten::view_as_complex", {m.op("aten::reshape", {view, Shape{-1, 2}})});
    } else {
      m.any_op(m.random.one_of({Family::view, Family::bitcast}), view);
    }
  }
}

// Ends in a sum, whose backward pass sends an expanded gradient with strides of 0 to the ops before
// it.
void loss(MotifWriter& m) {
  Operand x =
      m.draw.tensor([](DType dtype) { return is_inexact(dtype) && !is_storage_only(dtype); }, 1);
  for (int count = m.random.one_of({1, 1, 2}); count > 0; --count)
    x = m.any_op(m.random.one_of({Family::index, Family::index, Family::view, Family::copy,
                                  Family::arithmetic}),
                 x);
  if (m.random.chance(0.5)) {
    m.op("aten::sum", {x});
  } else {
    m.op("aten::sum.dim_IntList", {x, Shape{m.draw.dim(x)}});
  }
}

}  // namespace viewfuzz
