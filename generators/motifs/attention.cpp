// Attention: rotary embedding through complex views, and updates of a key-value cache.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

// A prompt has several positions, and decoding has one.
std::int64_t sequence_length(Fragment& f) { return f.random.one_of({1, 1, 1, 2, 3, 5}); }

// The heads take the place of queries, keys or values, and the other factor may be transposed too.
void attend(Fragment& f, const Operand& heads) {
  const Operand own = f.random.chance(0.65) ? f.transposed(heads) : heads;
  const bool on_left = f.random.chance(0.5);
  Shape shape = own.shape;
  shape[on_left ? 2 : 3] = own.shape[on_left ? 3 : 2];
  shape[on_left ? 3 : 2] = sequence_length(f);
  const bool stored_transposed = f.random.chance(0.4);
  if (stored_transposed) std::swap(shape[2], shape[3]);
  Operand other = f.input(own.dtype, shape, small_numbers(own.dtype));
  if (stored_transposed) other = f.transposed(other);
  f.op("aten::matmul", on_left ? Args{own, other} : Args{other, own});
}

}  // namespace

void rotary(Fragment& f) {
  const std::int64_t length = sequence_length(f);
  const std::int64_t heads = f.random.between(1, 3);
  const std::int64_t pairs = f.random.one_of({1, 2, 4});
  const std::int64_t width = f.random.one_of({2, 4, 8});
  const DType dtype = f.random.chance(0.7) ? DType::float32 : f.float_dtype();
  const Fill fill = small_numbers(dtype);

  const Operand x = f.input(dtype, {f.random.between(1, 3), length, width}, fill);
  Operand q = f.op("aten::linear", {x, f.input(dtype, {heads * pairs * 2, width}, fill)});
  q = f.op("aten::view", {q, Shape{-1, length, heads, pairs * 2}});
  const bool heads_first = f.random.chance(0.6);
  if (heads_first) q = f.op("aten::transpose.int", {q, 1, 2});

  const Shape shape{-1, q.shape[1], q.shape[2], pairs * 2};
  Operand z = f.op("aten::view_as_complex",
                   {f.op("aten::reshape", {f.cast(q, DType::float32),
                                           Shape{-1, q.shape[1], q.shape[2], pairs, 2}})});
  const Shape angles = heads_first ? Shape{1, length, pairs} : Shape{1, length, 1, pairs};
  z = f.op("aten::mul.Tensor",
           {z, f.input(DType::complex64, angles, [](Random& random, std::int64_t /*index*/) {
              return static_cast<Real>(random.between(-1, 1));
            })});
  q = f.cast(f.op("aten::reshape", {f.op("aten::view_as_real", {z}), shape}), dtype);
  attend(f, heads_first ? q : f.op("aten::transpose.int", {q, 1, 2}));
}

void cache_update(Fragment& f) {
  const std::int64_t added = std::min<std::int64_t>(sequence_length(f), 3);
  const std::int64_t capacity = added + f.random.between(1, 5);
  const std::int64_t start = f.random.between(0, capacity - added);
  const DType dtype = f.float_dtype();
  Shape shape{f.random.between(1, 2), f.random.between(1, 3), capacity, f.random.one_of({2, 4, 8})};
  const bool shared = f.random.chance(0.3);  // keys and values in one tensor
  if (shared) shape.insert(shape.begin() + 1, 2);
  Operand cache = f.draw.exactly(dtype, shape);
  if (shared) cache = f.op("aten::select.int", {cache, 1, f.random.between(0, 1)});

  Operand fresh = f.draw.exactly(dtype, {cache.shape[0], cache.shape[1], added, cache.shape[3]});
  if (f.random.chance(0.3))
    fresh = f.op("aten::mul.Tensor", {f.slice(cache, 2, -added, None{}), 2});
  if (f.random.chance(0.3)) f.op("aten::sum.dim_IntList", {cache, Shape{2}});
  if (f.random.chance(0.2))
    f.op("aten::copy_", {cache, f.op("aten::roll", {cache, Shape{-added}, Shape{2}})});

  const std::int64_t way = f.random.between(0, 4);
  if (way == 0) f.op("python::set_slice_", {cache, 2, start, start + added, 1, fresh});
  if (way == 1) f.op("aten::copy_", {f.op("aten::narrow", {cache, 2, start, added}), fresh});
  if (way == 2)
    f.op("aten::copy_",
         {cache, f.op("aten::slice_scatter", {cache, fresh, 2, start, start + added, 1})});
  if (way > 2) {
    const Operand positions = f.draw.integers(DType::int64, {added}, 0, capacity - 1, true);
    f.op(way == 3 ? "aten::index_copy_" : "python::set_index_", {cache, 2, positions, fresh});
  }
  const Operand seen = f.random.chance(0.6) ? f.slice(cache, 2, None{}, start + added) : cache;
  if (f.random.chance(0.6)) attend(f, seen);
}

}  // namespace viewfuzz
