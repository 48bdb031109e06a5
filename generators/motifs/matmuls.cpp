// Quantized matrix products, at sizes that tensor cores and Triton's templates take.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

struct MatmulSizes {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
};

// Stored with one row for each output, as a linear layer has it, or the other way round.
Operand weight(MotifWriter& m, DType dtype, const MatmulSizes& p, const Fill& fill,
               bool by_output) {
  return by_output ? m.transposed(m.input(dtype, {p.columns, p.depth}, fill))
                   : m.input(dtype, {p.depth, p.columns}, fill);
}

void epilogue(MotifWriter& m, Operand x) {
  if (m.random.chance(0.4)) x = m.cast(x, m.float_dtype());
  if (m.random.chance(0.3))
    x = m.op("aten::add.Tensor", {x, m.input(x.dtype, {x.shape[1]}, small_numbers(x.dtype))});
  if (m.random.chance(0.2)) m.op("aten::relu", {x});
}

}  // namespace

void int8_matmul(MotifWriter& m) {
  const MatmulSizes p{m.random.one_of({24, 32, 32, 40}), m.random.one_of({16, 32, 64}),
                      m.random.one_of({16, 32, 40})};
  const std::int64_t limit = m.random.one_of({3, 11, 127});
  const Fill fill = [=](Random& random, std::int64_t /*index*/) {
    return static_cast<Real>(random.between(-limit, limit));
  };
  Operand a =
      m.input(m.random.chance(0.25) ? DType::float32 : DType::int8, {p.rows, p.depth}, fill);
  if (a.dtype != DType::int8)
    a = m.op("aten::clamp", {m.op("aten::round", {m.op("aten::mul.Tensor", {a, 0.5})}), -127, 127});
  a = m.cast(a, DType::int8);
  Operand x = m.op("aten::_int_mm", {a, weight(m, DType::int8, p, fill, m.random.chance(0.8))});

  // The sums overflow float16.
  const auto scale_dtype = [&] {
    return limit > 11 ? m.random.one_of({DType::float32, DType::bfloat16}) : m.float_dtype();
  };
  if (m.random.chance(0.3)) x = m.cast(x, scale_dtype());
  Operand by_row = m.scales(scale_dtype(), {p.rows, 1});
  if (m.random.chance(0.3)) by_row = m.op("aten::expand", {by_row, Shape{-1, p.columns}});
  x = m.op("aten::mul.Tensor", {x, by_row});
  if (m.random.chance(0.6)) x = m.op("aten::mul.Tensor", {x, m.scales(scale_dtype(), {p.columns})});
  epilogue(m, x);
}

void dequantizing_matmul(MotifWriter& m) {
  const MatmulSizes p{m.random.one_of({1, 4, 16}), m.random.one_of({8, 16, 32}),
                      m.random.one_of({8, 16, 24})};
  const DType dtype = m.float_dtype();
  const Operand x = m.draw.tensor_of(dtype, {p.rows, p.depth});
  const Operand w =
      m.cast(weight(m, DType::int8, p, small_numbers(DType::int8), m.random.chance(0.6)), dtype);
  const Operand scale = m.scales(dtype, {p.columns}, true);
  epilogue(m, m.random.chance(0.5) ? m.op("aten::mm", {x, m.op("aten::mul.Tensor", {w, scale})})
                                   : m.op("aten::mul.Tensor", {m.op("aten::mm", {x, w}), scale}));
}

void float8_matmul(MotifWriter& m) {
  const MatmulSizes p{m.random.one_of({1, 16, 17}), m.random.one_of({16, 32}),
                      m.random.one_of({16, 32})};
  const DType float8 = DType::float8_e4m3fn;
  const Fill fill = small_numbers(float8);
  const Operand a = m.cast(
      m.input(m.random.chance(0.5) ? float8 : m.float_dtype(), {p.rows, p.depth}, fill), float8);
  const Operand b = weight(m, float8, p, fill,
                           !m.draw.target_supports("row_major_scaled_mm") || m.random.chance(0.7));
  const Shape one = m.random.chance(0.5) ? Shape{} : Shape{1};
  epilogue(m, m.op("aten::_scaled_mm", {a, b, m.scales(DType::float32, one, true),
                                        m.scales(DType::float32, one, true), m.float_dtype()}));
}

}  // namespace viewfuzz
