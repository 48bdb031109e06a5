// float8 with a scale for each block: quantizing, and dequantizing again.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

constexpr int kExponentShift = 23;

// The power of two at or below each block's greatest magnitude, taken from its bits.
Operand scale_of(Fragment& f, const Operand& blocks) {
  Operand greatest =
      f.cast(f.op("aten::amax", {f.op("aten::abs", {blocks}), Shape{2}, true}), DType::float32);
  if (f.random.chance(0.3)) return greatest;
  const Operand bits = f.op("aten::view.dtype", {greatest, DType::int32});
  return f.op("aten::view.dtype",
              {f.op("aten::bitwise_and.Tensor", {bits, 0xff << kExponentShift}), DType::float32});
}

// Scales stored as bare exponents, one byte each.
Operand stored_scale(Fragment& f, const Shape& shape) {
  const Operand exponents =
      f.input(DType::uint8, shape, [](Random& random, std::int64_t /*index*/) {
        return static_cast<Real>(random.between(124, 130));
      });
  const Operand bits = f.op("aten::bitwise_left_shift.Tensor_Scalar",
                            {f.cast(exponents, DType::int32), kExponentShift});
  return f.op("aten::view.dtype", {bits, DType::float32});
}

}  // namespace

void float8_blocks(Fragment& f) {
  const DType float8 =
      f.random.one_of({DType::float8_e4m3fn, DType::float8_e4m3fn, DType::float8_e5m2});
  const std::int64_t rows = f.random.between(1, 5);
  const std::int64_t count = f.random.between(1, 3);
  const std::int64_t block = f.random.one_of({2, 4, 16, 32});
  const bool quantizes = f.random.chance(0.65);
  const DType dtype = quantizes ? f.float_dtype() : float8;
  const Operand x = f.draw.add_dense_input(dtype, {rows, count * block}, [&](const Shape& shape) {
    return random_buffer(f.random, dtype, numel(shape));
  });
  Operand blocks = f.op("aten::view", {x, Shape{-1, count, block}});
  const Operand scale = quantizes ? scale_of(f, blocks) : stored_scale(f, {rows, count, 1});
  if (quantizes) {
    blocks = f.op("aten::div.Tensor", {blocks, scale});
    if (f.random.chance(0.5))
      blocks = f.op("aten::clamp", {f.op("aten::mul.Tensor", {blocks, 256}), -448, 448});
    blocks = f.cast(blocks, float8);
    if (f.random.chance(0.4)) f.op("aten::view.dtype", {blocks, DType::uint8});
    if (f.random.chance(0.5)) return;
  }
  f.op("aten::reshape", {f.op("aten::mul.Tensor", {f.cast(blocks, f.float_dtype()), scale}),
                         Shape{-1, count * block}});
}

}  // namespace viewfuzz
