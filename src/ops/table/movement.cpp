// Ops that copy, cast, rearrange or fill elements without computing on them.
#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

// Casting a complex number to a real dtype warns and drops half of it.
DTypeFilter sources_for(DType to) { return is_complex(to) ? is_any : is_real; }

Args propose_any(Draw& draw) { return {draw.tensor()}; }

Args propose_pad(Draw& draw) {
  const Operand x = draw.tensor(is_real_number, 1);
  Shape widths(2 * (draw.chance(0.6) ? 1 : draw.between(1, rank(x))));
  for (std::int64_t& width : widths) width = draw.one_of({0, 0, 1, 1, 2, -1});
  return {x, widths, draw.chance(0.4) ? Arg{0} : draw.scalar(x.dtype)};
}

Shape some_dims(Draw& draw, const Operand& x) {
  Shape dims = draw.permutation(std::max<std::int64_t>(rank(x), 1));
  dims.resize(draw.chance(0.7) ? 1 : draw.between(1, std::ssize(dims)));
  return dims;
}

// Without dims, the tensor is rolled as if it were flat.
Args propose_roll(Draw& draw) {
  const Operand x = draw.tensor(is_any, 1);
  const Shape dims = draw.chance(0.15) ? Shape{} : some_dims(draw, x);
  Shape shifts(std::max<std::size_t>(dims.size(), 1));
  for (std::int64_t& shift : shifts)
    shift = draw.chance(0.8) ? draw.between(-2, 3) : draw.between(-9, 9);
  return {x, shifts, dims};
}

// The modes of F.pad that repeat the tensor's own elements.
OpInfo padding(std::string_view name, std::string_view mode, std::int64_t dims) {
  return {.schema = cat("aten::", name, dims, 'd'),
          .parameters = "Tensor self, int[] padding",
          .python = cat("torch.nn.functional.pad(..., mode=\"", mode, "\")"),
          .role = dims == 1 && mode == "reflect" ? "" : "padding",
          .weight = 0.2 / static_cast<double>(dims),
          .propose = [=](Draw& draw) {
            Shape shape(dims + draw.between(1, 2));
            for (std::int64_t& size : shape) size = draw.between(2, 4);
            const auto fits = [&](const Layout& x) { return x.shape.size() == shape.size(); };
            Shape widths(2 * dims);
            for (std::int64_t& width : widths) width = draw.one_of({0, 1, 1, 2, -1});
            return Args{draw.tensor_or_new(is_number, fits, shape), widths};
          }};
}

Args propose_join(Draw& draw, bool stack) {
  const Operand first = draw.tensor(is_any, stack ? 0 : 1);
  const std::int64_t dim = stack ? draw.between(0, rank(first)) : draw.dim(first);
  const bool mixed = draw.chance(0.15);
  const auto fits = [&](const Layout& x) {
    if (rank(x) != rank(first) || (x.dtype != first.dtype && !mixed)) return false;
    Shape shape = x.shape;
    if (!stack) shape[dim] = first.shape[dim];
    return shape == first.shape;
  };
  std::vector<Ref> parts{first};
  for (int more = draw.one_of({1, 1, 2}); more > 0; --more) {
    // cat skips an empty vector, whatever the rank of the others, but for its dtype.
    const Ref part = !stack && draw.chance(numel(first.shape) == 0 ? 0.5
                                           : mixed                 ? 0.25
                                                                   : 0.04)
                         ? draw.tensor_of(mixed ? draw.dtype(is_any) : first.dtype, {0})
                         : draw.tensor(is_any, fits);
    parts.insert(parts.begin() + draw.between(0, std::ssize(parts)), part);
  }
  return {parts, !stack && draw.chance(0.4) ? dim - rank(first) : dim};
}

Operand define_rejoin(Definition& d, const Args& args) {
  const Shape& sizes = list_argument(args[1]);
  d.op("aten::split_with_sizes", args);  // which checks the sizes
  std::vector<Ref> pieces;
  std::int64_t start = 0;
  for (const std::int64_t size : sizes)
    pieces.push_back(
        d.op("aten::narrow", {args[0], args[2], std::exchange(start, start + size), size}));
  return d.op("aten::cat", {pieces, args[2]});
}

}  // namespace

std::vector<OpInfo> movement_ops() {
  return {
      {.schema = "aten::clone",
       .parameters = "Tensor self",
       .role = "copy",
       .family = Family::copy,
       .weight = 4,
       .propose = propose_any},
      // It as good as never drops an element. At a lower chance, graph passes would not see it.
      {.schema = "python::rare_dropout",
       .parameters = "Tensor input",
       .python = "torch.nn.functional.dropout(..., p=1e-11)",
       .family = Family::copy,
       .weight = 0.1,
       .define =
           [](Definition& d, const Args& args) {
             const Operand x = d.tensor(args[0]);
             if (!is_arithmetic_float(x.dtype) || numel(x.shape) == 0)
               throw InvalidProgram("dropout takes a tensor of floats that is not empty");
             return d.op("aten::mul.Tensor", {x, 1 / (1 - 1e-11)});
           },
       .propose = [](Draw& draw) { return Args{draw.tensor(is_arithmetic_float)}; }},
      {.schema = "aten::contiguous",
       .parameters = "Tensor self",
       .role = "copy",
       .family = Family::copy,
       .weight = 2,
       .propose = propose_any},
      {.schema = "aten::to.dtype",
       .parameters = "Tensor self, ScalarType dtype",
       .role = "cast",
       .weight = 6,
       .propose =
           [](Draw& draw) {
             const DType to = draw.dtype(is_any);
             return Args{draw.tensor(sources_for(to)), to};
           }},
      {.schema = "aten::cat",
       .parameters = "Tensor[] tensors, Dim dim",
       .python = "torch.cat(...)",
       .weight = 3,
       .propose = [](Draw& draw) { return propose_join(draw, false); }},
      {.schema = "aten::stack",
       .parameters = "Tensor[] tensors, Dim dim",
       .python = "torch.stack(...)",
       .role = "cat",
       .weight = 0.7,
       .propose = [](Draw& draw) { return propose_join(draw, true); }},
      {.schema = "python::cat_of_split",
       .parameters = "Tensor self, int[] split_sizes, Dim dim",
       .python = "torch.cat({0}.split({[1]}, {2}), {2})",
       .family = Family::copy,
       .weight = 0.4,
       .define = define_rejoin,
       .propose =
           [](Draw& draw) {
             const auto [x, dim, size] = draw.nonempty_axis();
             const std::int64_t first = draw.between(0, size);
             return Args{x, Shape{first, size - first}, dim};
           }},
      {.schema = "aten::flip",
       .parameters = "Tensor self, Dim[] dims",
       .weight = 1.5,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor();
             return Args{x, some_dims(draw, x)};
           }},
      {.schema = "aten::roll",
       .parameters = "Tensor self, int[1] shifts, Dim[1] dims",
       .weight = 0.6,
       .propose = propose_roll},
      {.schema = "aten::repeat",
       .parameters = "Tensor self, int[] repeats",
       .weight = 0.6,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor();
             Shape counts(x.shape.size() + (x.shape.empty() || draw.chance(0.3) ? 1 : 0));
             for (std::int64_t& count : counts) count = draw.one_of({1, 1, 2, 3});
             return Args{x, counts};
           }},
      {.schema = "aten::constant_pad_nd",
       .parameters = "Tensor self, int[] pad, *, Scalar value",
       .python = "torch.nn.functional.pad(...)",
       .role = "pad",
       .weight = 0.8,
       .propose = propose_pad},
      {.schema = "aten::repeat_interleave.self_int",
       .parameters = "Tensor self, int repeats, Dim? dim",
       .weight = 0.25,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor(is_any, 1);
             return Args{x, draw.between(1, 3), draw.chance(0.2) ? Arg{} : Arg{draw.dim(x)}};
           }},
      padding("reflection_pad", "reflect", 1),
      padding("reflection_pad", "reflect", 2),
      padding("reflection_pad", "reflect", 3),
      padding("replication_pad", "replicate", 1),
      padding("replication_pad", "replicate", 2),
      padding("replication_pad", "replicate", 3),
      {.schema = "aten::triu",
       .parameters = "Tensor self, int diagonal",
       .weight = 0.15,
       .propose =
           [](Draw& draw) {
             return Args{draw.tensor(is_any, 2), draw.between(-3, 3)};
           }},
      {.schema = "aten::tril",
       .parameters = "Tensor self, int diagonal",
       .role = "triu",
       .weight = 0.25,
       .propose =
           [](Draw& draw) {
             return Args{draw.tensor(is_any, 2), draw.between(-3, 3)};
           }},
      {.schema = "aten::triu_",
       .parameters = "Tensor self, int diagonal",
       .family = Family::write,
       .weight = 0.25,
       .propose =
           [](Draw& draw) {
             return Args{draw.destination(is_any), draw.between(-3, 3)};
           }},
      {.schema = "python::channels_last",
       .parameters = "Tensor self",
       .python = "{0}.clone(memory_format=torch.channels_last)",
       .role = "copy",
       .family = Family::copy,
       .weight = 0.5,
       .define =
           [](Definition& d, const Args& args) {
             const Operand last = d.op("aten::permute", {args[0], Shape{0, 2, 3, 1}});
             const Operand dense = d.op("aten::contiguous", {d.op("aten::clone", {last})});
             return d.op("aten::permute", {dense, Shape{0, 3, 1, 2}});
           },
       .propose = [](Draw& draw) { return Args{draw.tensor(is_any, 4)}; }},
      {.schema = "python::copy_into_empty",
       .parameters = "Tensor self, Tensor src",
       .python = "torch.empty_like({0}).copy_({1})",
       .role = "copy",
       .family = Family::copy,
       .weight = 0.5,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::copy_", {d.op("aten::zeros_like", {args[0]}), d.tensor(args[1])});
           },
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor();
             return Args{x, draw.broadcastable(x, sources_for(x.dtype))};
           }},
      {.schema = "aten::copy_",
       .parameters = "Tensor self, Tensor|Scalar src",
       .role = "copy_",
       .family = Family::write,
       .weight = 5,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_any);
             return Args{x, draw.broadcastable(x, sources_for(x.dtype))};
           }},
      {.schema = "aten::fill_.Scalar",
       .parameters = "Tensor self, Scalar value",
       .role = "constant",
       .family = Family::write,
       .weight = 2,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_any);
             return Args{x, draw.scalar(x.dtype)};
           }},
      {.schema = "aten::fill_.Tensor",
       .parameters = "Tensor self, Tensor|Scalar value",
       .role = "copy_",
       .family = Family::write,
       .weight = 0.4,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_any);
             return Args{x, draw.tensor_of(x.dtype, {})};
           }},
      {.schema = "aten::zero_",
       .parameters = "Tensor self",
       .role = "constant",
       .family = Family::write,
       .weight = 0.5,
       .propose = [](Draw& draw) { return Args{draw.destination(is_any)}; }},
  };
}

}  // namespace viewfuzz
