// Ops on quantized data. Only motifs use them. To the reference, a quantized weight is the plain
// tensor that it dequantizes to.
#include "ir/error.h"
#include "ir/op_table.h"

namespace viewfuzz {
namespace {

// Dequantizing takes up to three roundings at the size of a group's range, which fusion may skip.
constexpr Real kDequantizingUlps = 4;

// Each row ends in a float32 scale and a float32 offset.
Operand define_byte_unpack(Definition& d, const Args& args) {
  const Operand rows = d.tensor(args[0]);
  if (rows.dtype != DType::uint8 || rank(rows) < 2 || rows.shape.back() < 8 ||
      !is_contiguous(rows)) {
    throw InvalidProgram(
        "embedding_bag_byte_unpack takes contiguous uint8 rows of 8 bytes or more");
  }
  const auto columns = [&](const Arg& start, const Arg& end) {
    return d.op("aten::slice.Tensor", {rows, -1, start, end, 1});
  };
  const auto number = [&](const Operand& bytes) {
    return d.op("aten::view.dtype",
                {d.op("aten::repeat", {bytes, Shape(rows.shape.size(), 1)}), DType::float32});
  };
  const Operand data = d.op("aten::to.dtype", {columns(None{}, -8), DType::float32});
  const Operand scaled = d.op("aten::mul.Tensor", {data, number(columns(-8, -4))});
  return d.op("aten::add.Tensor", {scaled, number(columns(-4, None{}))});
}

}  // namespace

std::vector<OpInfo> quantized_ops() {
  return {
      {.schema = "quantized::embedding_bag_byte_unpack",
       .python = "torch.ops.quantized.embedding_bag_byte_unpack({0})",
       .weight = 0,
       .needs = "byte_unpack",
       .define = define_byte_unpack},
      {.schema = "python::data",
       .python = "{0}.data",
       .role = "view",
       .weight = 0,
       .define = [](Definition& d, const Args& args) { return d.op("aten::detach", args); }},
      {.schema = "subclass::dequantize",
       .python = "dequantize({0})",
       .weight = 0,
       .define = [](Definition& d,
                    const Args& args) { return d.blurred(d.tensor(args[0]), kDequantizingUlps); }},
      {.schema = "subclass::linear",
       .python = "torch.nn.functional.linear({0}, {1})",
       .weight = 0,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::linear",
                         {args[0], d.blurred(d.tensor(args[1]), kDequantizingUlps)});
           }},
  };
}

}  // namespace viewfuzz
