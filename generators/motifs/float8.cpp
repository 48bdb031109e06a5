// float8 with a scale for each block: quantizing, and dequantizing again.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

constexpr int kExponentShift = 23;

// The power of two at or below each block's greatest magnitude, taken from its bits.
Operand scale_of(MotifWriter& m, const Operand& blocks) {
  Operand greatest =
      m.cast(m.op("aten::amax", {m.op("aten::abs", {blocks}), Shape{2}, true}), DType::float32);
  if (m.random.chance(0.3)) return greatest;
  const Operand bits = m.op("aten::view.dtype", {greatest, DType::int32});
  return m.op("aten::view.dtype",
              {m.op("aten::bitwise_and.Tensor", {bits, 0xff << kExponentShift}), DType::float32});
}

// Scales stored as bare exponents, one byte each.
Operand stored_scale(MotifWriter& m, const Shape& shape) {
  const Operand exponents =
      m.input(DType::uint8, shape, [](Random& random, std::int64_t /*index*/) {
        return static_cast<Real>(random.between(124, 130));
      });
  const Operand bits = m.op("aten::bitwise_left_shift.Tensor_Scalar",
                            {m.cast(exponents, DType::int32), kExponentShift});
  return m.op("aten::view.dtype", {bits, DType::float32});
}

}  // namespace

void float8_blocks(MotifWriter& m) {
  const DType float8 =
      m.random.one_of({DType::float8_e4m3fn, DType::float8_e4m3fn, DType::float8_e5m2});
  const std::int64_t rows = m.random.between(1, 5);
  const std::int64_t count = m.random.between(1, 3);
  const std::int64_t block = m.random.one_of({2, 4, 16, 32});
  const bool quantizes = m.random.chance(0.65);
  const DType dtype = quantizes ? m.float_dtype() : float8;
  const Operand x = m.draw.add_dense_input(dtype, {rows, count * block}, [&](const Shape& shape) {
    return random_buffer(m.random, dtype, numel(shape));
  });
  Operand blocks = m.op("aten::view", {x, Shape{-1, count, block}});
  const Operand scale = quantizes ? scale_of(m, blocks) : stored_scale(m, {rows, count, 1});
  if (quantizes) {
    blocks = m.op("aten::div.Tensor", {blocks, scale});
    if (m.random.chance(0.5))
      blocks = m.op("aten::clamp", {m.op("aten::mul.Tensor", {blocks, 256}), -448, 448});
    blocks = m.cast(blocks, float8);
    if (m.random.chance(0.4)) m.op("aten::view.dtype", {blocks, DType::uint8});
    if (m.random.chance(0.5)) return;
  }
  m.op("aten::reshape", {m.op("aten::mul.Tensor", {m.cast(blocks, m.float_dtype()), scale}),
                         Shape{-1, count * block}});
}

}  // namespace viewfuzz
