// Ops that set sizes and strides directly: as_strided, and changes of metadata in place.
#include <algorithm>

#include "ir/op_table.h"

namespace viewfuzz {
namespace {

// Mostly inside the tensor's own extent, where torch promises the result.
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

OpInfo in_place(std::string_view name, std::string python, std::function<Args(Draw&)> propose) {
  return {.schema = cat("aten::", name),
          .python = std::move(python),
          .role = "metadata",
          .family = Family::write,
          .weight = 0.35,
          .rule = {.kind = Rule::Kind::metadata},
          .propose = [propose = std::move(propose)](Draw& draw) {
            Args args = propose(draw);
            // Dynamo declines to change an input's metadata, unless it fails to notice.
            if (is_input(std::get<Ref>(args[0]))) throw NoFit{};
            return args;
          }};
}

}  // namespace

std::vector<OpInfo> strided_ops() {
  return {
      {.schema = "aten::as_strided",
       .python = "{0}.as_strided({1,}, {2,}{storage_offset=3})",
       .family = Family::view,
       .weight = 0.7,
       .propose = propose_strided},
      {.schema = "aten::as_strided_copy",
       .python = "torch.as_strided_copy({0}, {1,}, {2,}{storage_offset=3})",
       .role = "as_strided",
       .family = Family::view,
       .weight = 0.15,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::contiguous",
                         {d.op("aten::clone", {d.op("aten::as_strided", args)})});
           },
       .propose = propose_strided},
      in_place("unsqueeze_", "{0}.unsqueeze_({1})",
               [](Draw& draw) {
                 const Operand x = draw.tensor();
                 return Args{x, draw.between(0, rank(x))};
               }),
      in_place("squeeze_", "{0}.squeeze_()",
               [](Draw& draw) {
                 return Args{draw.tensor(is_any, [](const Layout& x) {
                   return std::count(x.shape.begin(), x.shape.end(), 1) > 0;
                 })};
               }),
      in_place("transpose_", "{0}.transpose_({1}, {2})", propose_two_dims),
  };
}

}  // namespace viewfuzz
