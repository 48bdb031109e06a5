// Ops that set sizes and strides directly: as_strided, and changes of metadata in place.
#include <algorithm>

#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

// Mostly stays within the tensor's own elements, since only there is the result defined under
// torch.compile.
Args propose_strided(Draw& draw) {
  const Operand x = draw.tensor();
  const std::int64_t room = extent(x) - x.offset;
  if (room == 0) throw NoFit{};
  Shape shape(draw.one_of({1, 2, 2, 3}));
  Shape strides;
  std::int64_t spare = room - 1 + (draw.chance(0.05) ? 2 : 0);
  for (std::int64_t& size : shape) {
    strides.push_back(draw.chance(0.4) && rank(x) > 0 ? x.strides[draw.dim(x)]
                                                      : draw.between(0, 4));
    size = draw.between(
        1, std::min<std::int64_t>(6, strides.back() == 0 ? 3 : spare / strides.back() + 1));
    spare -= (size - 1) * strides.back();
  }
  if (draw.chance(0.5)) return {x, shape, strides};
  return {x, shape, strides, x.offset + draw.between(0, spare)};
}

// Eager clones the whole storage, so the decomposition holds only for a contiguous tensor at offset
// 0.
Operand define_strided_scatter(Definition& d, const Args& args) {
  const Operand x = d.tensor(args[0]);
  if (!is_contiguous(x) || x.offset != 0)
    throw InvalidProgram("as_strided_scatter takes a contiguous tensor without an offset");
  const auto place_in = [&](const Operand& base) {
    return d.op("aten::as_strided", {base, args[2], args[3], args[4]});
  };
  const Operand source = d.tensor(args[1]);
  if (place_in(x).shape != source.shape || source.dtype != x.dtype)
    throw InvalidProgram("the source must have the shape and dtype of the place that it goes to");
  Operand result = d.op("aten::clone", {x});
  d.op("aten::copy_", {place_in(result), source});
  return result;
}

Args propose_strided_scatter(Draw& draw) {
  Args args = propose_strided(draw);
  args.resize(4, 0);
  const DType dtype = draw.layout(std::get<Ref>(args[0])).dtype;
  args.insert(args.begin() + 1, draw.tensor_of(dtype, std::get<Shape>(args[1])));
  return args;
}

OpInfo in_place(std::string_view name, const char* parameters, std::function<Args(Draw&)> propose) {
  return {.schema = cat("aten::", name),
          .parameters = parameters,
          .role = "metadata",
          .family = Family::write,
          .weight = 0.35,
          .rule = {.kind = Rule::Kind::metadata},
          .propose = [propose = std::move(propose)](Draw& draw) {
            Args args = propose(draw);
            // Dynamo does not support changing the metadata of a graph input.
            if (is_input(std::get<Ref>(args[0]))) throw NoFit{};
            return args;
          }};
}

}  // namespace

std::vector<OpInfo> strided_ops() {
  return {
      {.schema = "aten::as_strided",
       .parameters = "Tensor self, int[] size, int[] stride, int? storage_offset=None",
       .family = Family::view,
       .weight = 0.7,
       .propose = propose_strided},
      {.schema = "aten::as_strided_copy",
       .parameters = "Tensor self, int[] size, int[] stride, int? storage_offset=None",
       .python = "torch.as_strided_copy(...)",
       .role = "as_strided",
       .family = Family::view,
       .weight = 0.15,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::contiguous",
                         {d.op("aten::clone", {d.op("aten::as_strided", args)})});
           },
       .propose = propose_strided},
      {.schema = "python::as_strided_scatter",
       .parameters = "Tensor self, Tensor src, int[] size, int[] stride, int? storage_offset",
       .family = Family::index,
       .weight = 0.6,
       .takes_gradients = false,  // eager's own are wrong
       .define = define_strided_scatter,
       .propose = propose_strided_scatter},
      in_place("unsqueeze_", "Tensor self, Dim dim",
               [](Draw& draw) {
                 const Operand x = draw.tensor();
                 return Args{x, draw.between(0, rank(x))};
               }),
      in_place("squeeze_", "Tensor self",
               [](Draw& draw) {
                 return Args{draw.tensor(is_any, [](const Layout& x) {
                   return std::count(x.shape.begin(), x.shape.end(), 1) > 0;
                 })};
               }),
      in_place("transpose_", "Tensor self, Dim dim0, Dim dim1", propose_two_dims),
  };
}

}  // namespace viewfuzz
