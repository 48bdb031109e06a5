// Rows of bytes that end in a float32 scale and offset, as quantized embedding tables have them.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

Operand by_shifts(Fragment& f, const Operand& bytes) {
  const Operand words = f.cast(bytes, DType::int32);
  const char* combine = f.random.chance(0.7) ? "aten::bitwise_or.Tensor" : "aten::add.Tensor";
  Operand word = f.op("aten::select.int", {words, 1, 0});
  for (int byte = 1; byte < 4; ++byte) {
    const Operand part = f.op("aten::select.int", {words, 1, byte});
    word = f.op(combine, {word, f.op("aten::bitwise_left_shift.Tensor_Scalar", {part, 8 * byte})});
  }
  return f.op("aten::unsqueeze", {f.op("aten::view.dtype", {word, DType::float32}), 1});
}

// The bytes can be viewed where they lie only if rows are whole words long.
Operand by_bitcast(Fragment& f, const Operand& bytes) {
  const bool aligned = bytes.offset % 4 == 0 && bytes.strides[0] % 4 == 0;
  return f.op("aten::view.dtype", {aligned ? bytes : f.op("aten::clone", {bytes}), DType::float32});
}

}  // namespace

Operand random_rows(Fragment& f) {
  const std::int64_t length = f.random.one_of({1, 3, 4, 8, 17, 32}) + 8;
  // Any bits will do for a number, but for the byte with its exponent.
  return f.input(DType::uint8, {f.random.between(2, 6), length},
                 [=](Random& random, std::int64_t index) {
                   const std::int64_t from_end = length - 1 - index % length;
                   return static_cast<Real>(from_end == 0 || from_end == 4
                                                ? random.one_of({0x3d, 0x3e, 0x3f, 0x40, 0xbe})
                                                : random.between(0, 255));
                 });
}

Operand unpack_rows(Fragment& f, const Operand& rows, Unpacking way) {
  if (way == Unpacking::op) return f.op("quantized::embedding_bag_byte_unpack", {rows});
  const auto number = way == Unpacking::shifts ? by_shifts : by_bitcast;
  const Operand scale = number(f, f.slice(rows, 1, -8, -4));
  const Operand offset = number(f, f.slice(rows, 1, -4, None{}));
  const Operand data = f.cast(f.slice(rows, 1, None{}, -8), DType::float32);
  return f.op("aten::add.Tensor", {f.op("aten::mul.Tensor", {data, scale}), offset});
}

void rowwise(Fragment& f) {
  const bool has_op = f.draw.can("byte_unpack") && f.random.chance(0.25);
  const Unpacking way =
      has_op ? Unpacking::op : f.random.one_of({Unpacking::bitcast, Unpacking::shifts});
  Operand rows = random_rows(f);
  if (f.random.chance(0.2))
    rows = f.op("aten::index_select",
                {rows, 0, f.draw.integers(DType::int64, {3}, 0, rows.shape[0] - 1, false)});
  unpack_rows(f, rows, way);
}

}  // namespace viewfuzz
