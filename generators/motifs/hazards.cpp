// Orders of reads, writes and views that a compiler must keep, with any ops in their places.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

Operand writable_input(Fragment& f) {
  return f.draw.add_random_input(f.draw.dtype(is_any), random_shape(f.random));
}

// A tensor of zeros or ones, which constant folding sees through.
Operand with_identity(Fragment& f, const Operand& x) {
  const bool adds = f.random.chance(0.6);
  Shape shape = x.shape;
  for (std::int64_t& size : shape) size = f.random.chance(0.2) ? 1 : size;
  const int value = (adds ? 0 : 1) + (f.random.chance(0.2) ? 1 : 0);
  return f.op(adds ? "aten::add.Tensor" : "aten::mul.Tensor",
              {x, f.op("aten::full", {shape, value, x.dtype})});
}

Operand perhaps_viewed(Fragment& f, const Operand& x, double probability) {
  if (!f.random.chance(probability)) return x;
  return f.any_op(f.random.one_of({Family::view, Family::view, Family::bitcast}), x);
}

}  // namespace

// A value is computed from an input, or copied to another, and then the input is written to.
void late_write(Fragment& f) {
  const Operand x = writable_input(f);
  const Operand source = perhaps_viewed(f, x, 0.4);
  if (f.random.chance(0.15)) {
    const Operand other = f.draw.add_random_input(source.dtype, source.shape);
    const bool sliced = rank(source) > 0 && f.random.chance(0.5);
    f.op("aten::copy_", {sliced ? f.slice(other, 0, 0, None{}) : other, source});
  } else {
    Operand result =
        f.random.chance(0.15)
            ? with_identity(f, source)
            : f.any_op(
                  f.random.one_of({Family::copy, Family::copy, Family::index, Family::arithmetic}),
                  source);
    if (f.random.chance(0.25)) result = f.any_op(Family::write, result);
    perhaps_viewed(f, result, 0.3);
  }
  f.any_op(Family::write, perhaps_viewed(f, x, 0.4));
}

// A tensor is overwritten with its own elements in another order.
void self_assignment(Fragment& f) {
  Shape shape = f.random.chance(0.1) ? Shape{f.random.between(60, 90), 5} : random_shape(f.random);
  shape.push_back(shape.empty() ? 3 : shape.back());
  if (numel(shape) > kMostUsualElements) shape = {8, 8};
  const Operand x = f.draw.add_random_input(f.draw.dtype(is_real_number), shape);
  if (f.random.chance(0.4)) f.any_op(Family::write, x);
  const std::int64_t dim = f.draw.dim(x);
  const std::int64_t way = f.random.between(0, rank(x) > 1 ? 2 : 1);
  const Operand moved = way == 0   ? f.op("aten::flip", {x, Shape{dim}})
                        : way == 1 ? f.op("aten::roll", {x, Shape{1}, Shape{dim}})
                                   : f.op("aten::clone", {f.transposed(x)});
  f.op(f.random.one_of({"aten::copy_", "aten::copy_", "aten::add_.Tensor", "python::foreach_add_"}),
       {x, moved});
}

// Several views of one temporary leave the graph.
void sibling_views(Fragment& f) {
  const Operand base = f.any_op(Family::arithmetic, f.draw.tensor());
  for (int count = f.random.one_of({2, 2, 3}); count > 0; --count) {
    const Operand view = perhaps_viewed(f, base, 0.3);
    const bool has_pairs =
        is_float(view.dtype) && size_of(view.dtype) >= 4 && numel(view.shape) % 2 == 0;
    if (has_pairs && f.random.chance(0.3)) {
      f.op("aten::view_as_complex", {f.op("aten::reshape", {view, Shape{-1, 2}})});
    } else {
      f.any_op(f.random.one_of({Family::view, Family::bitcast}), view);
    }
  }
}

// A sum hands its operand a gradient that is one number, expanded.
void loss(Fragment& f) {
  Operand x =
      f.draw.tensor([](DType dtype) { return is_inexact(dtype) && !is_storage_only(dtype); }, 1);
  for (int count = f.random.one_of({1, 1, 2}); count > 0; --count)
    x = f.any_op(f.random.one_of({Family::index, Family::index, Family::view, Family::copy,
                                  Family::arithmetic}),
                 x);
  if (f.random.chance(0.5)) {
    f.op("aten::sum", {x});
  } else {
    f.op("aten::sum.dim_IntList", {x, Shape{f.draw.dim(x)}});
  }
}

}  // namespace viewfuzz
