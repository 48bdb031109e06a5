// Sequences of ops that Inductor's pattern matcher rewrites, and that random ops seldom form.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

bool is_computable(DType dtype) { return is_real(dtype) && !is_storage_only(dtype); }

// Each of these takes a matrix.
Operand split_of_cat(MotifWriter& m, const Operand& x) {
  const std::int64_t dim = m.draw.dim(x);
  const Operand other =
      m.draw.tensor_of(m.random.chance(0.7) ? x.dtype : m.draw.dtype(is_computable), x.shape);
  const Operand both = m.op("aten::cat", {std::vector<Ref>{x, other}, dim});
  return m.op("aten::split_with_sizes", {both, Shape{x.shape[dim], x.shape[dim]}, dim});
}

Operand cat_of_sliced_cat(MotifWriter& m, const Operand& x) {
  const Operand other =
      m.draw.tensor_of(m.random.chance(0.7) ? x.dtype : m.draw.dtype(is_computable), x.shape);
  const Operand both = m.op("aten::cat", {std::vector<Ref>{x, other}, 1});
  const Operand front = m.slice(both, 1, 0, m.random.between(1, x.shape[1] + 1));
  return m.op("aten::cat", {std::vector<Ref>{both, front}, 1});
}

Operand constant_like(MotifWriter& m, const Operand& x) {
  return m.op("aten::full", {x.shape, m.draw.scalar(x.dtype), x.dtype});
}

Operand one_hot(MotifWriter& m, const Operand& x) {
  const std::int64_t dim = m.draw.dim(x);
  Shape shape = x.shape;
  shape[dim] = 1;
  const Operand index = m.draw.integers(DType::int64, shape, 0, x.shape[dim] - 1, false);
  const Operand hot =
      m.op("aten::scatter.value", {constant_like(m, x), dim, index, m.draw.scalar(x.dtype)});
  return m.random.chance(0.5) ? hot : m.op("aten::mul.Tensor", {hot, x});
}

Operand scan_of_constant(MotifWriter& m, const Operand& x) {
  Args args{constant_like(m, x), m.draw.dim(x)};
  if (m.random.chance(0.3)) args.emplace_back(m.draw.dtype(is_computable));
  return m.op("aten::cumsum", args);
}

// Constant folding drops such an op for some operand orders and values, and must keep it for
// others.
Operand with_uniform_operand(MotifWriter& m, const Operand& x) {
  const auto value = m.random.one_of<std::int64_t>({0, 0, 1, 1, info(x.dtype).is_signed ? -1 : 2});
  const DType dtype = m.random.chance(0.8) ? x.dtype : m.draw.dtype(is_computable);
  Args args{x, m.random.chance(0.5) ? m.op("aten::full_like", {x, value})
                                    : m.op("aten::full", {x.shape, value, dtype})};
  if (m.random.chance(0.5)) std::swap(args[0], args[1]);
  return m.op(m.random.one_of({"aten::add.Tensor", "aten::sub.Tensor", "aten::mul.Tensor",
                               "aten::div.Tensor", "aten::maximum"}),
              args);
}

Operand two_casts(MotifWriter& m, const Operand& x) {
  return m.cast(m.cast(x, m.draw.dtype(is_computable)),
                m.random.chance(0.7) ? x.dtype : m.draw.dtype(is_computable));
}

Operand sum_with_product(MotifWriter& m, const Operand& x) {
  const DType dtype = m.float_dtype();
  const auto product = [&] {
    const std::int64_t depth = m.random.one_of({1, 3, 8});
    const Operand left = m.draw.tensor_of(dtype, {x.shape[0], depth});
    return m.op("aten::mm", {left, m.draw.tensor_of(dtype, {depth, x.shape[1]})});
  };
  const Operand first = product();
  return m.op("aten::add.Tensor", {first, m.random.chance(0.5) ? product() : x});
}

}  // namespace

// A rewrite that keeps the values may still change a dtype, or what shares memory.
void graph_pass_patterns(MotifWriter& m) {
  const Operand input = m.draw.add_random_input(m.draw.dtype(is_computable),
                                                {m.random.between(1, 4), m.random.between(1, 6)});
  const Operand x = m.random.chance(0.3) ? m.op("aten::add.Tensor", {input, input}) : input;
  const auto pattern =
      m.random.one_of({split_of_cat, cat_of_sliced_cat, one_hot, scan_of_constant, two_casts,
                       sum_with_product, with_uniform_operand, with_uniform_operand});
  const Operand result = pattern(m, x);
  if (m.random.chance(0.5)) m.any_op(Family::write, m.random.chance(0.5) ? result : x);
}

// A cast to 16 bits and back, which Inductor drops unless emulate_precision_casts is set.
void round_trip(MotifWriter& m) {
  const Operand x =
      m.input(DType::float32, random_shape(m.random), [](Random& from, std::int64_t /*index*/) {
        return static_cast<Real>(from.fraction() * 16 - 8);
      });
  const Operand wide =
      m.cast(m.cast(x, m.random.one_of({DType::float16, DType::bfloat16})), x.dtype);
  for (int count = m.random.one_of({1, 2}); count > 0; --count) m.any_op(Family::arithmetic, wide);
}

// Reductions that read one value may share a kernel, or one may be computed from another.
void row_and_column_statistics(MotifWriter& m) {
  const Shape shape{m.random.one_of({17, 33, 70}), m.random.one_of({9, 17, 24})};
  const DType dtype = m.random.chance(0.7) ? m.float_dtype() : m.draw.dtype(is_integer);
  Operand x = m.input(dtype, shape, small_numbers(dtype));
  if (m.random.chance(0.7))
    x = m.op(m.random.one_of({"aten::add.Tensor", "aten::mul.Tensor"}),
             {x, m.random.between(1, 3)});
  const auto reduce = [&](const Shape& dims) {
    const Operand source = m.random.chance(0.3) ? m.cast(x, DType::float32) : x;
    m.op(m.random.one_of(
             {"aten::sum.dim_IntList", "aten::sum.dim_IntList", "aten::amax", "aten::amin"}),
         {source, dims});
  };
  reduce({1});
  reduce({0});
  if (m.random.chance(0.3)) reduce({0, 1});
}

}  // namespace viewfuzz
