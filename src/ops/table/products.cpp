// Matrix products.
#include <cmath>

#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

const Rule kProduct{.kind = Rule::Kind::product};

Operand left_factor(Draw& draw, std::int64_t least_rank, std::int64_t most_rank) {
  const DTypeFilter allowed =
      draw.target_supports("integer_matmul") && draw.chance(0.25) ? is_real_number : is_float;
  return draw.tensor(
      allowed, [=](const Layout& x) { return rank(x) >= least_rank && rank(x) <= most_rank; });
}

std::int64_t width(Draw& draw) { return draw.one_of({1, 2, 3, 4, 6, 8, 16}); }

Args propose_matrices(Draw& draw) {
  const Operand a = left_factor(draw, 2, 2);
  return {a, draw.tensor_of(a.dtype, {a.shape[1], width(draw)})};
}

Args propose_matmul(Draw& draw) {
  const Operand a = left_factor(draw, 1, 4);
  Shape shape{a.shape.back()};
  if (draw.chance(0.85)) shape.push_back(width(draw));
  if (shape.size() == 2 && rank(a) > 2 && draw.chance(0.5))
    shape.insert(shape.begin(), a.shape.begin(), a.shape.end() - 2);
  return {a, draw.tensor_of(a.dtype, shape)};
}

Operand with_bias(Definition& d, const Operand& product, const Arg& bias) {
  Operand sum = d.op("aten::add.Tensor", {product, d.tensor(bias)});
  if (d.tensor(bias).dtype != product.dtype || sum.shape != product.shape) {
    throw InvalidProgram("a bias must have the product's dtype, and broadcast to its shape");
  }
  return sum;
}

Operand define_linear(Definition& d, const Args& args) {
  const Operand product =
      d.op("aten::matmul", {args[0], d.op("aten::transpose.int", {args[1], 0, 1})});
  return args.size() > 2 && args[2] != Arg{} ? with_bias(d, product, args[2]) : product;
}

// A kernel may apply `alpha` to a factor or to the sum, which only a power of two makes no
// difference to. With a `beta` of 0 the addend is ignored, even if it is NaN.
template <bool IsBatched>
Operand define_scaled_sum(Definition& d, const Args& args) {
  const Real beta = d.values(args[3]).front().lo;
  const Real alpha = std::abs(d.values(args[4]).front().lo);
  if (alpha > 1 || last_set_bit(alpha) != alpha ||
      (beta != 0 && last_set_bit(beta) != std::abs(beta)))
    throw InvalidProgram("alpha and beta must be powers of two, and alpha no larger than 1");
  const Operand product =
      times_alpha(d, d.op(IsBatched ? "aten::bmm" : "aten::mm", {args[1], args[2]}), args[4]);
  return with_bias(
      d, product,
      beta == 0 ? d.op("aten::zeros_like", {args[0]}) : times_alpha(d, args[0], args[3]));
}

template <bool IsBatched>
OpInfo scaled_sum(std::string_view name) {
  const auto propose = [](Draw& draw) {
    const Operand a =
        draw.tensor(is_float, [](const Layout& x) { return rank(x) == (IsBatched ? 3 : 2); });
    Shape right = a.shape;
    right.end()[-2] = a.shape.back();
    right.back() = width(draw);
    Shape bias = a.shape;
    bias.back() = right.back();
    bias.erase(bias.begin(), bias.begin() + draw.between(0, rank(a)));
    return Args{draw.tensor_of(a.dtype, bias), a, draw.tensor_of(a.dtype, right),
                draw.one_of<Arg>({0, 1, -1, 2, 0.5}), draw.one_of<Arg>({1, -1, 0.5})};
  };
  return {.schema = cat("python::", name, "_scaled"),
          .parameters = "Tensor self, Tensor left, Tensor right, *, Scalar beta, Scalar alpha",
          .python = cat("torch.", name, "(...)"),
          .weight = 0.5,
          .define = define_scaled_sum<IsBatched>,
          .propose = propose};
}

// Tensor cores add float8 products with fewer bits than float32 has, but more than float16. Scales
// may be applied before the sum or after it, which only powers of two make no difference to.
Operand define_scaled(Definition& d, const Args& args) {
  const auto widened = [&](const Arg& x) {
    if (!is_float8(d.tensor(x).dtype)) throw InvalidProgram("_scaled_mm takes float8 matrices");
    return d.op("aten::to.dtype", {x, DType::float16});
  };
  Operand product = d.op("aten::to.dtype",
                         {d.op("aten::mm", {widened(args[0]), widened(args[1])}), DType::float32});
  for (const Arg& scale : {args[2], args[3]}) {
    for (const Interval& value : d.values(scale)) {
      if (!interval::is_point(value) || last_set_bit(value.lo) != value.lo)
        throw InvalidProgram("the scales of _scaled_mm must be powers of two");
    }
    product = d.op("aten::mul.Tensor", {product, d.tensor(scale)});
  }
  return d.op("aten::to.dtype", {product, args[4]});
}

}  // namespace

std::vector<OpInfo> product_ops() {
  std::vector<OpInfo> ops{
      {.schema = "aten::matmul",
       .parameters = "Tensor self, Tensor other",
       .python = "{0} @ {1}",
       .weight = 3,
       .rule = kProduct,
       .propose = propose_matmul},
      {.schema = "aten::mm",
       .parameters = "Tensor self, Tensor mat2",
       .python = "torch.mm(...)",
       .rule = kProduct,
       .propose = propose_matrices},
      {.schema = "aten::bmm",
       .parameters = "Tensor self, Tensor mat2",
       .python = "torch.bmm(...)",
       .rule = kProduct,
       .propose =
           [](Draw& draw) {
             const Operand a = left_factor(draw, 3, 3);
             return Args{a, draw.tensor_of(a.dtype, {a.shape[0], a.shape[2], width(draw)})};
           }},
      {.schema = "aten::addmm",
       .parameters = "Tensor self, Tensor mat1, Tensor mat2",
       .python = "torch.addmm(...)",
       .define =
           [](Definition& d, const Args& args) {
             return with_bias(d, d.op("aten::mm", {args[1], args[2]}), args[0]);
           },
       .propose =
           [](Draw& draw) {
             const Operand a = left_factor(draw, 2, 2);
             const std::int64_t columns = width(draw);
             const Operand bias = draw.tensor_of(
                 a.dtype, draw.chance(0.5) ? Shape{columns} : Shape{a.shape[0], columns});
             return Args{bias, a, draw.tensor_of(a.dtype, {a.shape[1], columns})};
           }},
      {.schema = "aten::linear",
       .parameters = "Tensor input, Tensor weight, Tensor? bias=None",
       .python = "torch.nn.functional.linear(...)",
       .define = define_linear,
       .propose =
           [](Draw& draw) {
             const Operand a = draw.tensor(is_float, 1);
             const std::int64_t rows = width(draw);
             Args args{a, draw.tensor_of(a.dtype, {rows, a.shape.back()})};
             if (draw.chance(0.4)) args.emplace_back(draw.tensor_of(a.dtype, {rows}));
             return args;
           }},
      scaled_sum<false>("addmm"),
      scaled_sum<true>("baddbmm"),
      // These two need large, aligned matrices, which motifs supply.
      {.schema = "aten::_int_mm",
       .parameters = "Tensor self, Tensor mat2",
       .python = "torch._int_mm(...)",
       .role = "int_mm",
       .weight = 0,
       .needs = "int_mm",
       .rule = kProduct},
      {.schema = "aten::_scaled_mm",
       .parameters =
           "Tensor self, Tensor mat2, Tensor scale_a, Tensor scale_b, *, ScalarType out_dtype",
       .python = "torch._scaled_mm(...)",
       .role = "scaled_mm",
       .weight = 0,
       .needs = "scaled_mm",
       .define = define_scaled},
  };
  for (OpInfo& op : ops) {
    op.family = Family::product;
    if (op.role.empty()) op.role = "matmul";
  }
  return ops;
}

}  // namespace viewfuzz
