// Rows of bytes that end in a float32 scale and offset, as quantized embedding tables have them.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

Operand by_shifts(MotifWriter& m, const Operand& bytes) {
  const Operand words = m.cast(bytes, DType::int32);
  const char* combine = m.random.chance(0.7) ? "aten::bitwise_or.Tensor" : "aten::add.Tensor";
  Operand word = m.op("aten::select.int", {words, 1, 0});
  for (int byte = 1; byte < 4; ++byte) {
    const Operand part = m.op("aten::select.int", {words, 1, byte});
    word = m.op(combine, {word, m.op("aten::bitwise_left_shift.Tensor_Scalar", {part, 8 * byte})});
  }
  return m.op("aten::unsqueeze", {m.op("aten::view.dtype", {word, DType::float32}), 1});
}

// The bytes can be viewed where they lie only if rows are whole words long.
Operand by_bitcast(MotifWriter& m, const Operand& bytes) {
  const bool aligned = bytes.offset % 4 == 0 && bytes.strides[0] % 4 == 0;
  return m.op("aten::view.dtype", {aligned ? bytes : m.op("aten::clone", {bytes}), DType::float32});
}

}  // namespace

Operand random_rows(MotifWriter& m) {
  const std::int64_t length = m.random.one_of({1, 3, 4, 8, 17, 32}) + 8;
  // The scale and offset have random bytes, except for the top one, which keeps them finite and
  // moderate.
  return m.input(DType::uint8, {m.random.between(2, 6), length},
                 [=](Random& random, std::int64_t index) {
                   const std::int64_t from_end = length - 1 - index % length;
                   return static_cast<Real>(from_end == 0 || from_end == 4
                                                ? random.one_of({0x3d, 0x3e, 0x3f, 0x40, 0xbe})
                                                : random.between(0, 255));
                 });
}

Operand unpack_rows(MotifWriter& m, const Operand& rows, Unpacking way) {
  if (way == Unpacking::op) return m.op("quantized::embedding_bag_byte_unpack", {rows});
  const auto number = way == Unpacking::shifts ? by_shifts : by_bitcast;
  const Operand scale = number(m, m.slice(rows, 1, -8, -4));
  const Operand offset = number(m, m.slice(rows, 1, -4, None{}));
  const Operand data = m.cast(m.slice(rows, 1, None{}, -8), DType::float32);
  return m.op("aten::add.Tensor", {m.op("aten::mul.Tensor", {data, scale}), offset});
}

void rowwise(MotifWriter& m) {
  const bool has_op = m.draw.target_supports("byte_unpack") && m.random.chance(0.25);
  const Unpacking way =
      has_op ? Unpacking::op : m.random.one_of({Unpacking::bitcast, Unpacking::shifts});
  Operand rows = random_rows(m);
  if (m.random.chance(0.2))
    rows = m.op("aten::index_select",
                {rows, 0, m.draw.integers(DType::int64, {3}, 0, rows.shape[0] - 1, false)});
  unpack_rows(m, rows, way);
}

}  // namespace viewfuzz
