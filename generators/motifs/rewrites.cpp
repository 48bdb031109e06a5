// Groups of ops that Inductor's graph passes look for, and that chance does not put together.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

bool is_computable(DType dtype) { return is_real(dtype) && !is_storage_only(dtype); }

// Each of these takes a matrix.
Operand split_of_cat(Fragment& f, const Operand& x) {
  const std::int64_t dim = f.draw.dim(x);
  const Operand other =
      f.draw.exactly(f.random.chance(0.7) ? x.dtype : f.draw.dtype(is_computable), x.shape);
  const Operand both = f.op("aten::cat", {std::vector<Ref>{x, other}, dim});
  return f.op("aten::split_with_sizes", {both, Shape{x.shape[dim], x.shape[dim]}, dim});
}

Operand cat_of_sliced_cat(Fragment& f, const Operand& x) {
  const Operand other =
      f.draw.exactly(f.random.chance(0.7) ? x.dtype : f.draw.dtype(is_computable), x.shape);
  const Operand both = f.op("aten::cat", {std::vector<Ref>{x, other}, 1});
  const Operand front = f.slice(both, 1, 0, f.random.between(1, x.shape[1] + 1));
  return f.op("aten::cat", {std::vector<Ref>{both, front}, 1});
}

Operand constant_like(Fragment& f, const Operand& x) {
  return f.op("aten::full", {x.shape, f.draw.scalar(x.dtype), x.dtype});
}

Operand one_hot(Fragment& f, const Operand& x) {
  const std::int64_t dim = f.draw.dim(x);
  Shape shape = x.shape;
  shape[dim] = 1;
  const Operand index = f.draw.integers(DType::int64, shape, 0, x.shape[dim] - 1, false);
  const Operand hot =
      f.op("aten::scatter.value", {constant_like(f, x), dim, index, f.draw.scalar(x.dtype)});
  return f.random.chance(0.5) ? hot : f.op("aten::mul.Tensor", {hot, x});
}

Operand scan_of_constant(Fragment& f, const Operand& x) {
  Args args{constant_like(f, x), f.draw.dim(x)};
  if (f.random.chance(0.3)) args.emplace_back(f.draw.dtype(is_computable));
  return f.op("aten::cumsum", args);
}

Operand two_casts(Fragment& f, const Operand& x) {
  return f.cast(f.cast(x, f.draw.dtype(is_computable)),
                f.random.chance(0.7) ? x.dtype : f.draw.dtype(is_computable));
}

Operand sum_with_product(Fragment& f, const Operand& x) {
  const DType dtype = f.float_dtype();
  const auto product = [&] {
    const std::int64_t depth = f.random.one_of({1, 3, 8});
    const Operand left = f.draw.exactly(dtype, {x.shape[0], depth});
    return f.op("aten::mm", {left, f.draw.exactly(dtype, {depth, x.shape[1]})});
  };
  const Operand first = product();
  return f.op("aten::add.Tensor", {first, f.random.chance(0.5) ? product() : x});
}

}  // namespace

// A rewrite that keeps the values may still change a dtype, or what shares memory.
void rewrite_bait(Fragment& f) {
  const Operand input = f.draw.add_random_input(f.draw.dtype(is_computable),
                                                {f.random.between(1, 4), f.random.between(1, 6)});
  const Operand x = f.random.chance(0.3) ? f.op("aten::add.Tensor", {input, input}) : input;
  const auto bait = f.random.one_of(
      {split_of_cat, cat_of_sliced_cat, one_hot, scan_of_constant, two_casts, sum_with_product});
  const Operand result = bait(f, x);
  if (f.random.chance(0.5)) f.any_op(Family::write, f.random.chance(0.5) ? result : x);
}

// A narrow float between two wide ones, which a compiler keeps only when it is told to.
void round_trip(Fragment& f) {
  const Operand x =
      f.input(DType::float32, random_shape(f.random), [](Random& from, std::int64_t /*index*/) {
        return static_cast<Real>(from.fraction() * 16 - 8);
      });
  const Operand wide =
      f.cast(f.cast(x, f.random.one_of({DType::float16, DType::bfloat16})), x.dtype);
  for (int count = f.random.one_of({1, 2}); count > 0; --count) f.any_op(Family::arithmetic, wide);
}

// Reductions that read one value may share a kernel, or one may be computed from another.
void row_and_column_statistics(Fragment& f) {
  const Shape shape{f.random.one_of({17, 33, 70}), f.random.one_of({9, 17, 24})};
  const DType dtype = f.random.chance(0.7) ? f.float_dtype() : f.draw.dtype(is_integer);
  Operand x = f.input(dtype, shape, small_numbers(dtype));
  if (f.random.chance(0.7))
    x = f.op(f.random.one_of({"aten::add.Tensor", "aten::mul.Tensor"}),
             {x, f.random.between(1, 3)});
  const auto reduce = [&](const Shape& dims) {
    const Operand source = f.random.chance(0.3) ? f.cast(x, DType::float32) : x;
    f.op(f.random.one_of(
             {"aten::sum.dim_IntList", "aten::sum.dim_IntList", "aten::amax", "aten::amin"}),
         {source, dims});
  };
  reduce({1});
  reduce({0});
  if (f.random.chance(0.3)) reduce({0, 1});
}

}  // namespace viewfuzz
