// Tensors that are made inside the graph, which a compiler may fold.
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

// In the shape of a value, or one that broadcasts to it, so that later ops can combine the two.
Args propose_full(Draw& draw) {
  const Operand like = draw.tensor();
  const DType dtype = draw.chance(0.6) ? like.dtype : draw.dtype(is_any);
  Shape shape = like.shape;
  for (std::int64_t& size : shape) size = draw.chance(0.25) ? 1 : size;
  if (!draw.is_dynamic() || shape.empty()) return {shape, draw.scalar(dtype), dtype};
  Sizes sizes;
  for (std::int64_t dim = 0; dim < rank(like); ++dim) sizes.push_back({like, dim});
  return {sizes, draw.chance(0.5) ? Arg{sizes.back()} : draw.scalar(dtype), dtype};
}

Args propose_range(Draw& draw) {
  const Operand like = draw.tensor(is_any, 1);
  const std::int64_t start = draw.one_of({0, 0, 1, 5});
  const DType dtype = draw.chance(0.5) ? DType::int64 : draw.dtype(is_real_number);
  if (draw.is_dynamic()) return {start, Size{like, rank(like) - 1, 1, start}, 1, dtype};
  const std::int64_t step = draw.one_of({1, 1, 2, 3, -1, -2});
  // The end may fall between two steps.
  const std::int64_t span = std::max<std::int64_t>(
      std::abs(step) * like.shape.back() - draw.between(0, std::abs(step) - 1), 0);
  if (step > 0) return {start, start + span, step, dtype};
  const std::int64_t end = info(dtype).is_signed ? start - draw.one_of({0, 1, 3}) : start;
  return {end + span, end, step, dtype};
}

}  // namespace

std::vector<OpInfo> constant_ops() {
  return {
      {.schema = "aten::full_like",
       .parameters = "Tensor self, Scalar fill_value",
       .python = "torch.full_like(...)",
       .role = "constant",
       .weight = 0.7,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor();
             return Args{x, draw.scalar(x.dtype)};
           }},
      {.schema = "aten::zeros_like",
       .parameters = "Tensor self",
       .python = "torch.zeros_like(...)",
       .role = "constant",
       .weight = 0.5,
       .propose = [](Draw& draw) { return Args{draw.tensor()}; }},
      {.schema = "aten::full",
       .parameters = "int[] size, Scalar fill_value, *, ScalarType? dtype",
       .python = "torch.full(..., device=DEVICE)",
       .role = "constant",
       .weight = 0.8,
       .propose = propose_full},
      {.schema = "aten::scalar_tensor",
       .parameters = "Scalar s, *, ScalarType? dtype",
       .python = "torch.tensor(..., device=DEVICE)",
       .role = "constant",
       .weight = 0.6,
       .propose =
           [](Draw& draw) {
             const DType dtype = draw.dtype(is_any);
             return Args{draw.scalar(dtype), dtype};
           }},
      {.schema = "python::tensor",
       .parameters = "int[] data, *, ScalarType dtype",
       .python = "torch.tensor({[0]}, ..., device=DEVICE)",
       .role = "constant",
       .weight = 0.4,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::to.dtype", {d.constant(list_argument(args[0])), args[1]});
           },
       .propose =
           [](Draw& draw) {
             Shape values(draw.nonempty_axis().size % 10 + 1);
             for (std::int64_t& value : values) value = draw.between(0, 9);
             return Args{values, draw.dtype(is_real_number)};
           }},
      {.schema = "aten::arange.start_step",
       .parameters = "Scalar start, Scalar end, Scalar step, *, ScalarType? dtype",
       .python = "torch.arange(..., device=DEVICE)",
       .weight = 0.8,
       .rule = {.kind = Rule::Kind::count},
       .propose = propose_range},
      {.schema = "aten::empty_strided",
       .parameters = "int[] size, int[] stride, *, ScalarType? dtype",
       .python = "torch.empty_strided(..., device=DEVICE)",
       .weight = 0,
       .rule = {.kind = Rule::Kind::unwritten}},
  };
}

}  // namespace viewfuzz
