// Layers for inference, whose weights stay the same from call to call so that they can be frozen.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

// Multiples of 1/8, from `least` eighths on.
Operand fixed_weights(MotifWriter& m, DType dtype, const Shape& shape, std::int64_t least = -3) {
  const auto seed = static_cast<std::uint64_t>(m.random.between(0, 1 << 30));
  return m.input(dtype, shape, [=](Random& /*from*/, std::int64_t index) {
    return static_cast<Real>(Random(seed, index).between(least, least + 7)) / 8;
  });
}

Operand frozen_layer(MotifWriter& m, const Operand& x, std::int64_t channels) {
  const auto weights = [&](const Shape& shape) { return fixed_weights(m, x.dtype, shape); };
  const Arg bias = m.random.chance(0.6) ? Arg{weights({channels})} : Arg{};
  if (rank(x) < 4) return m.op("aten::linear", {x, weights({channels, x.shape.back()}), bias});
  const std::int64_t kernel = m.random.one_of({1, 3});
  const std::int64_t groups = m.random.one_of({1, 1, 2});
  const Operand weight = weights({channels, x.shape[1] / groups, kernel, kernel});
  if (m.random.chance(0.15) && channels == x.shape[1])
    return m.op("aten::conv_transpose2d",
                {x, weight, bias, Shape{1}, Shape{kernel / 2}, Shape{0}, groups});
  return m.op("aten::conv2d", {x, weight, bias, Shape{1}, Shape{kernel / 2}, Shape{1}, groups});
}

// What Inductor folds into the layer's weights.
Operand folded(MotifWriter& m, const Operand& y) {
  const std::int64_t channels = rank(y) == 4 ? y.shape[1] : y.shape.back();
  const auto each = [&](std::int64_t least) {
    return fixed_weights(m, y.dtype, {channels}, least);
  };
  if (rank(y) != 3 && m.random.chance(0.5))
    return m.op("aten::batch_norm",
                {y, each(2), each(-3), each(-3), each(2), false, 0.1, 1e-5, true});
  // A weight for each row or column looks the same, and must not be folded.
  Shape shape(m.random.between(1, rank(y)), 1);
  const std::int64_t from_end = m.random.chance(0.7) && shape.size() > 2 && rank(y) == 4
                                    ? 3
                                    : m.random.between(1, std::ssize(shape));
  *(shape.end() - from_end) = *(y.shape.end() - from_end);
  const Arg other = m.random.chance(0.2) ? Arg{1.5} : Arg{fixed_weights(m, y.dtype, shape)};
  const std::string op =
      m.random.one_of({"aten::add.Tensor", "aten::sub.Tensor", "aten::mul.Tensor"});
  return m.op(op, {y, other});
}

// What oneDNN fuses into the layer.
Operand fused(MotifWriter& m, const Operand& y) {
  const std::string op =
      m.random.one_of({"aten::relu", "aten::relu_", "aten::gelu", "aten::silu", "aten::sigmoid",
                       "aten::tanh", "aten::hardswish", "aten::hardtanh", "aten::leaky_relu"});
  if (op == "aten::hardtanh") return m.op(op, {y, -0.5, m.random.one_of({0.25, 1.0})});
  if (op == "aten::leaky_relu") return m.op(op, {y, m.random.one_of({0.125, -0.5, 2.0})});
  if (op == "aten::gelu") return m.op(op, {y, std::string(m.random.one_of({"none", "tanh"}))});
  return m.op(op, {y});
}

}  // namespace

void frozen_layers(MotifWriter& m) {
  m.keeps_wide_results = true;
  const DType dtype = m.random.chance(0.7) ? DType::float32 : m.float_dtype();
  const std::int64_t channels = m.random.one_of({2, 4, 8, 16});
  const std::int64_t side = m.random.between(2, 4);
  const Operand x = m.input(dtype,
                            m.random.one_of<Shape>({{2, channels, side, side},
                                                    {1, channels, side, side},
                                                    {side, channels},
                                                    {2, side, channels}}),
                            small_numbers(dtype));
  // Linear layers of one input are joined into one.
  for (int siblings = m.random.one_of({1, 1, 1, 2, 3}); siblings > 0; --siblings) {
    Operand y = frozen_layer(m, x, m.random.chance(0.7) ? channels : 6);
    for (int folds = m.random.one_of({0, 1, 1, 2}); folds > 0; --folds) y = folded(m, y);
    if (y.shape == x.shape && m.random.chance(0.4)) {
      const Operand other = m.random.chance(0.5) ? x : frozen_layer(m, x, channels);
      y = m.op(m.random.one_of({"aten::add.Tensor", "aten::add_.Tensor", "aten::sub.Tensor"}),
               m.random.chance(0.7) ? Args{y, other} : Args{other, y});
    }
    if (m.random.chance(0.6)) fused(m, y);
  }
}

}  // namespace viewfuzz
