// Views that keep the dtype: they only change which elements are seen, and in what order.
#include <algorithm>

#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

Axis draw_axis(Draw& draw) { return draw.axis(draw.tensor(is_any, 1)); }

// Splits the element count into factors. A size of -1 stays in the graph, where it keeps the passes
// that compare shapes from matching.
Args propose_reshape(Draw& draw) {
  const Operand x = draw.tensor();
  std::int64_t rest = numel(x.shape);
  if (rest == 0) return {x, Shape{draw.between(0, 3), 0}};
  if (draw.is_dynamic() && rank(x) > 0 && draw.chance(0.5)) {
    const Size kept{x, draw.dim(x)};
    return {x, draw.chance(0.5) ? Sizes{kept, {.plus = -1}} : Sizes{{.plus = -1}, kept}};
  }
  Shape shape;
  // Code often goes back to a shape that it had, and a check of sizes may overlook their order.
  if (!draw.is_dynamic() && draw.chance(0.2)) {
    const Shape other =
        draw.tensor_or_new(
                is_any, [&](const Layout& y) { return numel(y.shape) == rest; }, x.shape)
            .shape;
    if (draw.chance(0.5)) return {x, other};
    for (const std::int64_t dim : draw.permutation(std::ssize(other))) shape.push_back(other[dim]);
    return {x, shape};
  }
  for (std::int64_t dims = draw.between(0, 2); dims > 0; --dims) {
    std::int64_t factor = draw.one_of({1, 2, 2, 2, 3, 4, 4, 5, 8});
    while (rest % factor != 0) --factor;
    shape.push_back(factor);
    rest /= factor;
  }
  shape.insert(shape.begin() + (draw.chance(0.6) ? 0 : draw.between(0, std::ssize(shape))),
               draw.is_dynamic() || draw.chance(0.7) ? -1 : rest);
  return {x, shape};
}

Args propose_expand(Draw& draw) {
  const Operand x = draw.tensor();
  Shape shape;
  for (const std::int64_t size : x.shape) shape.push_back(size == 1 ? draw.between(1, 4) : -1);
  if (shape.empty() || draw.chance(0.6)) shape.insert(shape.begin(), draw.between(1, 3));
  return {x, shape};
}

Args propose_diagonal(Draw& draw) {
  Args args = propose_two_dims(draw);
  args.insert(args.begin() + 1, draw.one_of({0, 0, 0, 1, -1, 2}));
  return args;
}

Args propose_pieces(Draw& draw) {
  const auto [x, dim, size] = draw_axis(draw);
  return {x, draw.between(1, std::clamp<std::int64_t>(size, 1, 4)), dim};
}

// Only an empty dim can be split into pieces of size 0.
Args propose_split(Draw& draw) {
  const auto [x, dim, size] = draw_axis(draw);
  return {x, size == 0 ? draw.between(0, 1) : std::max<std::int64_t>(1, size / draw.between(1, 3)),
          dim};
}

// The `_copy` variant of a view op, such as slice_copy, which has its own decomposition in torch.
OpInfo copy_variant(const OpInfo& view) {
  const std::string_view name = base_name(view.schema);
  return {.schema = std::string(view.schema).insert(view.schema.find(name) + name.size(), "_copy"),
          .parameters = view.parameters,
          .python = cat("torch.", name, "_copy(...)"),
          .role = "view_copy",
          .family = Family::copy,
          .weight = 0.08,
          .propose = view.propose};
}

}  // namespace

Args propose_slice(Draw& draw, const Operand& x) {
  const auto [tensor, dim, size] = draw.axis(x);
  const std::int64_t step = draw.one_of({1, 1, 1, 2, 2, 3});
  if (draw.is_dynamic() && draw.chance(0.5)) {
    const Size bound = draw.chance(0.6) ? Size{x, dim, 2} : Size{x, dim, 1, -draw.between(1, 2)};
    return draw.chance(0.5) ? Args{x, dim, None{}, bound, step} : Args{x, dim, bound, None{}, step};
  }
  const std::int64_t start = draw.chance(0.4) ? 0 : draw.between(0, size / 2);
  const std::int64_t shortest = draw.chance(0.05) ? start : std::min(start + 1, size);
  const std::int64_t end = draw.chance(0.5) ? size : draw.between(shortest, size);
  return {x, dim, start == 0 ? Arg{} : Arg{start},
          end == size ? Arg{} : Arg{draw.chance(0.3) ? end - size : end}, step};
}

Shape sliced_shape(const Operand& x, const Args& slice) {
  Shape shape = x.shape;
  std::int64_t& size = shape[std::get<std::int64_t>(slice[1])];
  const auto bound = [&](const Arg& arg, std::int64_t otherwise) {
    if (const auto* number = std::get_if<std::int64_t>(&arg)) otherwise = *number;
    if (const auto* read = std::get_if<Size>(&arg)) otherwise = size / read->divisor + read->plus;
    return std::clamp<std::int64_t>(otherwise < 0 ? otherwise + size : otherwise, 0, size);
  };
  const std::int64_t step = std::get<std::int64_t>(slice[4]);
  size = std::max<std::int64_t>(bound(slice[3], size) - bound(slice[2], 0) + step - 1, 0) / step;
  return shape;
}

Args propose_two_dims(Draw& draw) {
  const Operand x = draw.tensor(is_any, 2);
  const Shape order = draw.permutation(rank(x));
  return {x, order[0], order[1]};
}

std::vector<OpInfo> view_ops() {
  std::vector<OpInfo> ops{
      {.schema = "aten::slice.Tensor",
       .parameters = "Tensor self, Dim dim, int? start, int? end, int step",
       .python = "{0}{slice}",
       .role = "view",
       .weight = 5,
       .propose = [](Draw& draw) { return propose_slice(draw, draw.tensor(is_any, 1)); }},
      {.schema = "aten::select.int",
       .parameters = "Tensor self, Dim dim, int index",
       .python = "{0}{select}",
       .role = "view",
       .weight = 2,
       .propose =
           [](Draw& draw) {
             const auto [x, dim, size] = draw.nonempty_axis();
             return Args{x, dim, draw.between(-1, size - 1)};
           }},
      {.schema = "aten::narrow",
       .parameters = "Tensor self, Dim dim, int start, int length",
       .role = "view",
       .propose =
           [](Draw& draw) {
             const auto [x, dim, size] = draw.nonempty_axis();
             const std::int64_t length = draw.between(1, size);
             return Args{x, dim, draw.between(0, size - length), length};
           }},
      {.schema = "aten::split.Tensor",
       .parameters = "Tensor self, int split_size, Dim dim",
       .python = "{0}.split(...)[{pick}]",
       .role = "split",
       .propose = propose_split},
      {.schema = "aten::split_with_sizes",
       .parameters = "Tensor self, int[] split_sizes, Dim dim",
       .python = "{0}.split({[1]}, ...)[{pick}]",
       .role = "split",
       .weight = 0.4,
       .propose =
           [](Draw& draw) {
             const auto [x, dim, size] = draw_axis(draw);
             const std::int64_t first = draw.between(0, size);
             return Args{x, Shape{first, size - first}, dim};
           }},
      {.schema = "aten::chunk",
       .parameters = "Tensor self, int chunks, Dim dim",
       .python = "{0}.chunk(...)[{pick}]",
       .role = "split",
       .weight = 0.6,
       .propose = propose_pieces},
      {.schema = "aten::unbind.int",
       .parameters = "Tensor self, Dim dim",
       .python = "{0}.unbind(...)[{pick}]",
       .role = "split",
       .weight = 0.4,
       .propose =
           [](Draw& draw) {
             const auto [x, dim, size] = draw.nonempty_axis();
             if (size > 8) throw NoFit{};
             return Args{x, dim};
           }},
      {.schema = "aten::transpose.int",
       .parameters = "Tensor self, Dim dim0, Dim dim1",
       .role = "view",
       .weight = 3,
       .propose = propose_two_dims},
      {.schema = "aten::permute",
       .parameters = "Tensor self, Dim[] dims",
       .role = "view",
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor(is_any, 2);
             return Args{x, draw.permutation(rank(x))};
           }},
      {.schema = "aten::view",
       .parameters = "Tensor self, int[] size",
       .role = "view",
       .weight = 1.5,
       .propose = propose_reshape},
      {.schema = "aten::reshape",
       .parameters = "Tensor self, int[] shape",
       .role = "view",
       .weight = 2,
       .propose = propose_reshape},
      {.schema = "aten::flatten.using_ints",
       .parameters = "Tensor self, Dim start_dim=0, Dim end_dim=-1",
       .role = "view",
       .weight = 0.5,
       .propose = [](Draw& draw) { return Args{draw.tensor()}; }},
      {.schema = "aten::unsqueeze",
       .parameters = "Tensor self, Dim dim",
       .role = "view",
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor();
             return Args{x, draw.between(-1, rank(x))};
           }},
      {.schema = "aten::squeeze",
       .parameters = "Tensor self",
       .role = "view",
       .weight = 0.5,
       .propose = [](Draw& draw) { return Args{draw.tensor()}; }},
      {.schema = "aten::squeeze.dim",
       .parameters = "Tensor self, Dim dim",
       .role = "view",
       .weight = 0.3,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor();
             return Args{x, draw.dim(x)};
           }},
      {.schema = "aten::detach",
       .parameters = "Tensor self",
       .role = "view",
       .weight = 0.3,
       .propose = [](Draw& draw) { return Args{draw.tensor()}; }},
      {.schema = "aten::dropout",
       .parameters = "Tensor input, float p, bool train",
       .python = "torch.nn.functional.dropout(...)",
       .weight = 0.15,
       .require =
           [](Definition& /*d*/, const Args& args) {
             if (args[2] != Arg{false} && args[1] != Arg{0.0})
               throw InvalidProgram("dropout is random, unless training is false");
           },
       .propose =
           [](Draw& draw) {
             return Args{draw.tensor(is_float), 0.5, false};
           }},
      {.schema = "aten::_neg_view",
       .parameters = "Tensor self",
       .role = "conj",
       .weight = 0.1,
       .propose = [](Draw& draw) { return Args{draw.tensor(is_inexact)}; }},
      {.schema = "aten::expand",
       .parameters = "Tensor self, int[] size",
       .weight = 1.2,
       .propose = propose_expand},
      {.schema = "aten::diagonal",
       .parameters = "Tensor self, int offset, Dim dim1, Dim dim2",
       .weight = 1.2,
       .propose = propose_diagonal},
      {.schema = "aten::unfold",
       .parameters = "Tensor self, Dim dimension, int size, int step",
       .weight = 0.8,
       .propose =
           [](Draw& draw) {
             const auto [x, dim, size] = draw.nonempty_axis();
             return Args{x, dim, draw.between(1, std::min<std::int64_t>(size, 4)),
                         draw.between(1, 4)};
           }},
  };
  std::vector<OpInfo> copy_variants;
  for (OpInfo& op : ops) {
    op.family = Family::view;
    for (const std::string_view name : {"slice", "select", "narrow", "transpose", "permute",
                                        "unsqueeze", "expand", "diagonal", "unfold"}) {
      if (base_name(op.schema) == name) copy_variants.push_back(copy_variant(op));
    }
  }
  ops.insert(ops.end(), copy_variants.begin(), copy_variants.end());
  // Its pieces are views that torch does not track, so only a copy of one has defined behaviour.
  ops.push_back({.schema = "python::unsafe_split",
                 .parameters = "Tensor self, int split_size, Dim dim",
                 .python = "torch.unsafe_split(...)[0].clone()",
                 .role = "view_copy",
                 .family = Family::copy,
                 .weight = 0.08,
                 .define =
                     [](Definition& d, const Args& args) {
                       return d.op("aten::clone", {d.op("aten::split.Tensor", args)});
                     },
                 .propose = propose_split});
  return ops;
}

}  // namespace viewfuzz
