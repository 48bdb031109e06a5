// Quantized matrix products, at sizes that tensor cores and Triton's templates take.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

struct Problem {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
};

// Stored with one row for each output, as a linear layer has it, or the other way round.
Operand weight(Fragment& f, DType dtype, const Problem& p, const Fill& fill, bool by_output) {
  return by_output ? f.transposed(f.input(dtype, {p.columns, p.depth}, fill))
                   : f.input(dtype, {p.depth, p.columns}, fill);
}

void epilogue(Fragment& f, Operand x) {
  if (f.random.chance(0.4)) x = f.cast(x, f.float_dtype());
  if (f.random.chance(0.3))
    x = f.op("aten::add.Tensor", {x, f.input(x.dtype, {x.shape[1]}, small_numbers(x.dtype))});
  if (f.random.chance(0.2)) f.op("aten::relu", {x});
}

}  // namespace

void int8_matmul(Fragment& f) {
  const Problem p{f.random.one_of({24, 32, 32, 40}), f.random.one_of({16, 32, 64}),
                  f.random.one_of({16, 32, 40})};
  const std::int64_t limit = f.random.one_of({3, 11, 127});
  const Fill fill = [=](Random& random, std::int64_t /*index*/) {
    return static_cast<Real>(random.between(-limit, limit));
  };
  Operand a =
      f.input(f.random.chance(0.25) ? DType::float32 : DType::int8, {p.rows, p.depth}, fill);
  if (a.dtype != DType::int8)
    a = f.op("aten::clamp", {f.op("aten::round", {f.op("aten::mul.Tensor", {a, 0.5})}), -127, 127});
  a = f.cast(a, DType::int8);
  Operand x = f.op("aten::_int_mm", {a, weight(f, DType::int8, p, fill, f.random.chance(0.8))});

  // The sums overflow float16.
  const auto scale_dtype = [&] {
    return limit > 11 ? f.random.one_of({DType::float32, DType::bfloat16}) : f.float_dtype();
  };
  if (f.random.chance(0.3)) x = f.cast(x, scale_dtype());
  Operand by_row = f.scales(scale_dtype(), {p.rows, 1});
  if (f.random.chance(0.3)) by_row = f.op("aten::expand", {by_row, Shape{-1, p.columns}});
  x = f.op("aten::mul.Tensor", {x, by_row});
  if (f.random.chance(0.6)) x = f.op("aten::mul.Tensor", {x, f.scales(scale_dtype(), {p.columns})});
  epilogue(f, x);
}

void dequantizing_matmul(Fragment& f) {
  const Problem p{f.random.one_of({1, 4, 16}), f.random.one_of({8, 16, 32}),
                  f.random.one_of({8, 16, 24})};
  const DType dtype = f.float_dtype();
  const Operand x = f.draw.exactly(dtype, {p.rows, p.depth});
  const Operand w =
      f.cast(weight(f, DType::int8, p, small_numbers(DType::int8), f.random.chance(0.6)), dtype);
  const Operand scale = f.scales(dtype, {p.columns}, true);
  epilogue(f, f.random.chance(0.5) ? f.op("aten::mm", {x, f.op("aten::mul.Tensor", {w, scale})})
                                   : f.op("aten::mul.Tensor", {f.op("aten::mm", {x, w}), scale}));
}

void float8_matmul(Fragment& f) {
  const Problem p{f.random.one_of({1, 16, 17}), f.random.one_of({16, 32}),
                  f.random.one_of({16, 32})};
  const DType float8 = DType::float8_e4m3fn;
  const Fill fill = small_numbers(float8);
  const Operand a = f.cast(
      f.input(f.random.chance(0.5) ? float8 : f.float_dtype(), {p.rows, p.depth}, fill), float8);
  const Operand b =
      weight(f, float8, p, fill, !f.draw.can("row_major_scaled_mm") || f.random.chance(0.7));
  const Shape one = f.random.chance(0.5) ? Shape{} : Shape{1};
  epilogue(f, f.op("aten::_scaled_mm", {a, b, f.scales(DType::float32, one, true),
                                        f.scales(DType::float32, one, true), f.float_dtype()}));
}

}  // namespace viewfuzz
