// Weights of 4, 2 or 1 bits, packed into bytes or words, stored in any dtype, and dequantized.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

// The fields of each element, from the highest down.
std::vector<Ref> fields(MotifWriter& m, const Operand& packed, std::int64_t bits,
                        std::int64_t width) {
  const std::int64_t mask = (1 << bits) - 1;
  const bool masks_first = packed.dtype == DType::uint8 && m.random.chance(0.5);
  std::vector<Ref> found;
  for (std::int64_t shift = width - bits; shift >= 0; shift -= bits) {
    Operand x = masks_first ? m.op("aten::bitwise_and.Tensor", {packed, mask << shift}) : packed;
    if (shift > 0) x = m.op("aten::bitwise_right_shift.Tensor_Scalar", {x, shift});
    found.push_back(masks_first ? x : m.op("aten::bitwise_and.Tensor", {x, mask}));
  }
  return found;
}

Operand unpack(MotifWriter& m, const Operand& packed, std::int64_t bits) {
  const std::int64_t width = size_of(packed.dtype) * 8;
  const std::int64_t rows = packed.shape[0];
  const std::int64_t columns = packed.shape[1];
  const std::int64_t count = width / bits;
  if (count > 4 || m.random.chance(0.2)) {
    const Operand shifts = m.op("aten::arange.start_step", {0, width, bits, packed.dtype});
    const Operand shifted =
        m.op("aten::bitwise_right_shift.Tensor", {m.op("aten::unsqueeze", {packed, -1}), shifts});
    return m.op("aten::reshape", {m.op("aten::bitwise_and.Tensor", {shifted, (1 << bits) - 1}),
                                  Shape{-1, columns * count}});
  }
  const std::vector<Ref> parts = fields(m, packed, bits, width);
  if (m.random.chance(0.4)) return m.op("aten::cat", {parts, m.random.between(0, 1)});
  if (m.draw.is_dynamic() || m.random.chance(0.5)) {
    return m.op("aten::reshape", {m.op("aten::stack", {parts, 2}), Shape{-1, columns * count}});
  }
  Operand out =
      m.empty(m.random.chance(0.5) ? packed.dtype : m.float_dtype(), {rows * count, columns});
  const bool interleaved = m.random.chance(0.4);
  for (std::int64_t i = 0; i < count; ++i) {
    m.op("python::set_slice_", interleaved ? Args{out, 0, i, None{}, count, parts[i]}
                                           : Args{out, 0, i * rows, (i + 1) * rows, 1, parts[i]});
  }
  return out;
}

}  // namespace

void packed_weight(MotifWriter& m) {
  const DType stored =
      m.random.one_of({DType::float16, DType::float16, DType::bfloat16, DType::float32,
                       DType::int32, DType::int16, DType::int8, DType::uint8});
  const std::int64_t bits = m.random.one_of({4, 4, 4, 2, 1});
  Operand packed = m.draw.add_dense_input(
      stored, {m.random.between(1, 5), m.random.one_of({1, 2, 4, 8, 9})},
      [&](const Shape& shape) { return random_bytes(m.random, stored, numel(shape)); });
  const DType word = size_of(stored) == 4 && m.random.chance(0.4) ? DType::int32 : DType::uint8;
  if (word != stored) packed = m.op("aten::view.dtype", {packed, word});

  const DType dtype = m.float_dtype();
  Operand weight = m.cast(unpack(m, packed, bits), dtype);
  const Shape groups = m.random.chance(0.6) ? Shape{weight.shape[0], 1} : Shape{1, weight.shape[1]};
  const Arg zero = m.random.chance(0.5) ? Arg{1 << (bits - 1)}
                                        : Arg{m.input(dtype, groups, small_numbers(dtype))};
  weight =
      m.op("aten::mul.Tensor", {m.op("aten::sub.Tensor", {weight, zero}), m.scales(dtype, groups)});
  if (m.random.chance(0.3))
    m.op("aten::linear",
         {m.draw.tensor_of(dtype, {m.random.between(1, 3), weight.shape[1]}), weight});
}

}  // namespace viewfuzz
