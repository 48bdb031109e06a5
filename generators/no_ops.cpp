#include "generators/no_ops.h"

#include <algorithm>

namespace viewfuzz {

Op propose_no_op(Draw& draw) {
  const Operand x = draw.tensor();
  const auto number = [&](int value) {
    if (is_bool(x.dtype)) return Arg{value != 0};
    return is_inexact(x.dtype) && draw.chance(0.5) ? Arg{static_cast<double>(value)} : Arg{value};
  };
  const std::int64_t dim = draw.dim(x);
  return draw.one_of<Op>({
      {"aten::mul.Tensor", {x, number(1)}},
      {"aten::mul.Tensor", {x, number(1)}},
      {"aten::add.Tensor", {x, number(0)}},
      {"aten::add.Tensor", {x, number(0)}},
      {"aten::sub.Tensor", {x, number(0)}},
      {"aten::div.Tensor", {x, number(1)}},
      {"aten::slice.Tensor", {x, dim, None{}, None{}, 1}},
      {"aten::to.dtype", {x, x.dtype}},
      {"aten::cat", {std::vector<Ref>{x}, dim}},
      {"aten::repeat", {x, Shape(std::max<std::size_t>(x.shape.size(), 1), 1)}},
      {"aten::expand", {x, Shape(x.shape.size(), -1)}},
      {"aten::constant_pad_nd", {x, Shape{0, 0}, 0}},
      {"python::pow", {x, 1}},
      {"aten::roll", {x, Shape{0}, Shape{dim}}},
  });
}

}  // namespace viewfuzz
