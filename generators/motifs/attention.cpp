// Attention: rotary embedding through complex views, and updates of a key-value cache.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

// A prompt has several positions, and decoding has one.
std::int64_t sequence_length(MotifWriter& m) { return m.random.one_of({1, 1, 1, 2, 3, 5}); }

// The heads take the place of queries, keys or values, and the other factor may be transposed too.
void attend(MotifWriter& m, const Operand& heads) {
  const Operand own = m.random.chance(0.65) ? m.transposed(heads) : heads;
  const bool on_left = m.random.chance(0.5);
  Shape shape = own.shape;
  shape[on_left ? 2 : 3] = own.shape[on_left ? 3 : 2];
  shape[on_left ? 3 : 2] = sequence_length(m);
  const bool stored_transposed = m.random.chance(0.4);
  if (stored_transposed) std::swap(shape[2], shape[3]);
  Operand other = m.input(own.dtype, shape, small_numbers(own.dtype));
  if (stored_transposed) other = m.transposed(other);
  m.op("aten::matmul", on_left ? Args{own, other} : Args{other, own});
}

}  // namespace

void rotary(MotifWriter& m) {
  const std::int64_t length = sequence_length(m);
  const std::int64_t heads = m.random.between(1, 3);
  const std::int64_t pairs = m.random.one_of({1, 2, 4});
  const std::int64_t width = m.random.one_of({2, 4, 8});
  const DType dtype = m.random.chance(0.7) ? DType::float32 : m.float_dtype();
  const Fill fill = small_numbers(dtype);

  const Operand x = m.input(dtype, {m.random.between(1, 3), length, width}, fill);
  Operand q = m.op("aten::linear", {x, m.input(dtype, {heads * pairs * 2, width}, fill)});
  q = m.op("aten::view", {q, Shape{-1, length, heads, pairs * 2}});
  const bool heads_first = m.random.chance(0.6);
  if (heads_first) q = m.op("aten::transpose.int", {q, 1, 2});

  const Shape shape{-1, q.shape[1], q.shape[2], pairs * 2};
  Operand z = m.op("aten::view_as_complex",
                   {m.op("aten::reshape", {m.cast(q, DType::float32),
                                           Shape{-1, q.shape[1], q.shape[2], pairs, 2}})});
  const Shape angles = heads_first ? Shape{1, length, pairs} : Shape{1, length, 1, pairs};
  z = m.op("aten::mul.Tensor",
           {z, m.input(DType::complex64, angles, [](Random& random, std::int64_t /*index*/) {
              return static_cast<Real>(random.between(-1, 1));
            })});
  q = m.cast(m.op("aten::reshape", {m.op("aten::view_as_real", {z}), shape}), dtype);
  attend(m, heads_first ? q : m.op("aten::transpose.int", {q, 1, 2}));
}

void cache_update(MotifWriter& m) {
  const std::int64_t added = std::min<std::int64_t>(sequence_length(m), 3);
  const std::int64_t capacity = added + m.random.between(1, 5);
  const std::int64_t start = m.random.between(0, capacity - added);
  const DType dtype = m.float_dtype();
  Shape shape{m.random.between(1, 2), m.random.between(1, 3), capacity, m.random.one_of({2, 4, 8})};
  const bool shared = m.random.chance(0.3);  // keys and values in one tensor
  if (shared) shape.insert(shape.begin() + 1, 2);
  Operand cache = m.draw.tensor_of(dtype, shape);
  if (shared) cache = m.op("aten::select.int", {cache, 1, m.random.between(0, 1)});

  Operand fresh = m.draw.tensor_of(dtype, {cache.shape[0], cache.shape[1], added, cache.shape[3]});
  if (m.random.chance(0.3))
    fresh = m.op("aten::mul.Tensor", {m.slice(cache, 2, -added, None{}), 2});
  if (m.random.chance(0.3)) m.op("aten::sum.dim_IntList", {cache, Shape{2}});
  if (m.random.chance(0.2))
    m.op("aten::copy_", {cache, m.op("aten::roll", {cache, Shape{-added}, Shape{2}})});

  const std::int64_t way = m.random.between(0, 4);
  if (way == 0) m.op("python::set_slice_", {cache, 2, start, start + added, 1, fresh});
  if (way == 1) m.op("aten::copy_", {m.op("aten::narrow", {cache, 2, start, added}), fresh});
  if (way == 2)
    m.op("aten::copy_",
         {cache, m.op("aten::slice_scatter", {cache, fresh, 2, start, start + added, 1})});
  if (way > 2) {
    const Operand positions = m.draw.integers(DType::int64, {added}, 0, capacity - 1, true);
    m.op(way == 3 ? "aten::index_copy_" : "python::set_index_", {cache, 2, positions, fresh});
  }
  const Operand seen = m.random.chance(0.6) ? m.slice(cache, 2, None{}, start + added) : cache;
  if (m.random.chance(0.6)) attend(m, seen);
}

}  // namespace viewfuzz
