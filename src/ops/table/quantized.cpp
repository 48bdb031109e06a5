// Ops on quantized data. To the reference, a quantized weight is the plain tensor that it
// dequantizes to.
#include "base/error.h"
#include "ops/op_table.h"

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

bool holds_codes(DType dtype) {
  return dtype == DType::int8 || dtype == DType::uint8 || dtype == DType::int16;
}

// Those that torch documents. Eager takes float16 too, and Inductor declines it.
bool can_be_quantized(DType dtype) { return dtype == DType::float32 || dtype == DType::bfloat16; }

Args propose_affine(Draw& draw, const Operand& x, DType codes) {
  const std::int64_t count = draw.one_of({16, 256, 256});
  const std::int64_t low = info(codes).is_signed ? -count / 2 : 0;
  const std::int64_t high = low + count - 1;
  return {x, draw.one_of({0.125, 0.5, 1.0, 2.0}), draw.between(low, high), low, high, codes};
}

// Returns the scale.
double check_affine(const Args& args) {
  const auto* scale = std::get_if<double>(&args[1]);
  const auto* codes = std::get_if<DType>(&args[5]);
  if (scale == nullptr || !(*scale > 0) || codes == nullptr || !holds_codes(*codes))
    throw InvalidProgram("quantizing takes a positive float scale, and int8, uint8 or int16");
  for (const Arg& arg : std::span(args).subspan(2, 3)) {
    const auto* code = std::get_if<std::int64_t>(&arg);
    if (code == nullptr || *code < lowest(*codes) || *code > highest(*codes))
      throw InvalidProgram("the zero point and the limits must be integers that the dtype holds");
  }
  return *scale;
}

Operand define_quantize(Definition& d, const Args& args) {
  const double scale = check_affine(args);
  if (const DType dtype = d.tensor(args[0]).dtype; !can_be_quantized(dtype) && !is_half(dtype))
    throw InvalidProgram("quantize_per_tensor takes float32, float16 or bfloat16");
  const Operand x = d.op("aten::to.dtype", {args[0], DType::float32});
  const Operand steps = d.op("aten::round", {d.op("aten::mul.Tensor", {x, 1 / scale})});
  const Operand shifted = d.op("aten::add.Tensor", {steps, args[2]});
  return d.op("aten::to.dtype", {d.op("aten::clamp", {shifted, args[3], args[4]}), args[5]});
}

Operand define_dequantize(Definition& d, const Args& args) {
  const double scale = check_affine(args);
  if (Arg{d.tensor(args[0]).dtype} != args[5])
    throw InvalidProgram("dequantize_per_tensor must be told its tensor's dtype");
  const Operand x = d.op("aten::to.dtype", {args[0], DType::float32});
  return d.op("aten::mul.Tensor", {d.op("aten::sub.Tensor", {x, args[2]}), scale});
}

// The ops that torch's export flow quantizes with. Inductor has lowerings of its own for them.
OpInfo affine(std::string_view name, decltype(OpInfo::define) define,
              std::function<Args(Draw&)> propose) {
  return {.schema = cat("quantized_decomposed::", name),
          .parameters =
              "Tensor input, float scale, int zero_point, int quant_min, int quant_max, "
              "ScalarType dtype",
          .python = cat("torch.ops.quantized_decomposed.", name, "(...)"),
          .weight = 0.3,
          .takes_gradients = false,
          .needs = "quantized_decomposed",
          .prelude = "import torch.ao.quantization.fx._decomposed\n",
          .define = define,
          .propose = std::move(propose)};
}

}  // namespace

std::vector<OpInfo> quantized_ops() {
  return {
      affine("quantize_per_tensor", define_quantize,
             [](Draw& draw) {
               const Operand x = draw.tensor(can_be_quantized);
               return propose_affine(draw, x, draw.dtype(holds_codes));
             }),
      affine("dequantize_per_tensor", define_dequantize,
             [](Draw& draw) {
               const Operand x = draw.tensor(holds_codes);
               return propose_affine(draw, x, x.dtype);
             }),
      {.schema = "quantized::embedding_bag_byte_unpack",
       .parameters = "Tensor weight",
       .python = "torch.ops.quantized.embedding_bag_byte_unpack(...)",
       .weight = 0,
       .needs = "byte_unpack",
       .define = define_byte_unpack},
      {.schema = "python::data",
       .parameters = "Tensor self",
       .python = "{0}.data",
       .role = "view",
       .weight = 0,
       .define = [](Definition& d, const Args& args) { return d.op("aten::detach", args); }},
      {.schema = "subclass::dequantize",
       .parameters = "Tensor weight",
       .python = "dequantize(...)",
       .weight = 0,
       .define = [](Definition& d,
                    const Args& args) { return d.blurred(d.tensor(args[0]), kDequantizingUlps); }},
      {.schema = "subclass::linear",
       .parameters = "Tensor input, Tensor weight",
       .python = "torch.nn.functional.linear(...)",
       .weight = 0,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::linear",
                         {args[0], d.blurred(d.tensor(args[1]), kDequantizingUlps)});
           }},
  };
}

}  // namespace viewfuzz
