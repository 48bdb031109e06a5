// Blocks of layers, and a step of an optimizer.
#include "generators/motif.h"

namespace viewfuzz {
namespace {

// Like trained weights, these keep a layer's results about as large as its inputs.
Operand weights(MotifWriter& m, DType dtype, const Shape& shape) {
  return m.input(dtype, shape, [](Random& random, std::int64_t /*index*/) {
    return static_cast<Real>(random.between(-2, 3)) / 8;
  });
}

Operand positive(MotifWriter& m, DType dtype, const Shape& shape) { return m.scales(dtype, shape); }

Operand activated(MotifWriter& m, const Operand& x) {
  return m.op(m.random.one_of({"aten::relu", "aten::relu_", "aten::gelu", "aten::silu",
                               "aten::hardswish", "aten::leaky_relu"}),
              {x});
}

Operand normalized(MotifWriter& m, const Operand& x) {
  const Shape width{x.shape.back()};
  if (m.random.chance(0.5))
    return m.op("aten::layer_norm", {x, width, positive(m, x.dtype, width)});
  // RMSNorm as language models write it.
  const Operand wide = m.cast(x, DType::float32);
  const Operand power =
      m.op("aten::mean.dim", {m.op("aten::pow.Tensor_Scalar", {wide, 2}), Shape{-1}, true});
  const Operand scaled = m.op(
      "aten::mul.Tensor", {wide, m.op("aten::rsqrt", {m.op("aten::add.Tensor", {power, 1e-6})})});
  return m.op("aten::mul.Tensor", {positive(m, x.dtype, width), m.cast(scaled, x.dtype)});
}

Operand self_attention(MotifWriter& m, const Operand& x) {
  const std::int64_t length = x.shape[1];
  const std::int64_t width = x.shape[2];
  const Operand packed = m.op("aten::linear", {x, weights(m, x.dtype, {3 * width, width})});
  const Operand split = m.op("aten::view", {packed, Shape{-1, length, 3, 2, width / 2}});
  const Operand heads = m.op("aten::permute", {split, Shape{2, 0, 3, 1, 4}});
  const auto part = [&](std::int64_t index) { return m.op("aten::select.int", {heads, 0, index}); };
  const Operand out = m.op("aten::scaled_dot_product_attention",
                           {part(0), part(1), part(2), None{}, 0.0, m.random.chance(0.5)});
  return m.op("aten::reshape",
              {m.op("aten::transpose.int", {out, 1, 2}), Shape{-1, length, width}});
}

Operand feed_forward(MotifWriter& m, const Operand& x) {
  const std::int64_t width = x.shape.back();
  Operand hidden = m.op("aten::linear", {x, weights(m, x.dtype, {2 * width, width}),
                                         weights(m, x.dtype, {2 * width})});
  hidden = m.random.chance(0.5)
               ? activated(m, hidden)
               : m.op("aten::mul.Tensor", {m.op("aten::silu", {m.slice(hidden, 2, None{}, width)}),
                                           m.slice(hidden, 2, width, None{})});
  return m.op("aten::linear", {hidden, weights(m, x.dtype, {width, hidden.shape.back()})});
}

}  // namespace

void transformer_block(MotifWriter& m) {
  m.keeps_wide_results = true;
  const DType dtype = m.random.chance(0.75) ? DType::float32 : m.float_dtype();
  Operand x =
      m.input(dtype, {m.random.between(1, 2), m.random.between(1, 5), m.random.one_of({4, 8, 16})},
              small_numbers(dtype));
  std::vector layers{self_attention, feed_forward};
  if (m.random.chance(0.7)) layers.erase(layers.begin() + m.random.between(0, 1));
  for (const auto layer : layers) {
    const Operand update = layer(m, normalized(m, x));
    x = m.random.chance(0.25) ? m.op("aten::add_.Tensor", {update, x})
                              : m.op("aten::add.Tensor", {x, update});
  }
}

void convolution_block(MotifWriter& m) {
  m.keeps_wide_results = true;
  const DType dtype = m.float_dtype();
  const std::int64_t channels = m.random.one_of({2, 4, 8});
  const std::int64_t side = m.random.between(3, 6);
  const std::int64_t kernel = m.random.one_of({1, 3, 3});
  const std::int64_t groups = m.random.chance(0.25) ? channels : 1;
  const Operand x = m.draw.add_small_input(dtype, {m.random.between(1, 2), channels, side, side});
  const Shape each{channels};
  Operand y =
      m.op("aten::conv2d", {x, weights(m, dtype, {channels, channels / groups, kernel, kernel}),
                            m.random.chance(0.4) ? Arg{weights(m, dtype, each)} : Arg{}, Shape{1},
                            Shape{kernel / 2}, Shape{1}, groups});
  y = m.random.chance(0.25)
          ? m.op("aten::group_norm", {y, 2, positive(m, dtype, each), weights(m, dtype, each)})
          : m.op("aten::batch_norm",
                 {y, positive(m, dtype, each), weights(m, dtype, each), weights(m, dtype, each),
                  positive(m, dtype, each), m.random.chance(0.5), 0.1, 1e-5, true});
  if (m.random.chance(0.4))
    y = m.op(m.random.chance(0.5) ? "aten::add_.Tensor" : "aten::add.Tensor", {y, x});
  y = activated(m, y);
  if (m.random.chance(0.3)) m.op("aten::max_pool2d", {y, Shape{3}, Shape{2}, Shape{1}});
  if (m.random.chance(0.3)) m.op("aten::adaptive_avg_pool2d", {y, Shape{1, 1}});
}

// Logits with a temperature or a scale, which Inductor moves past the row's maximum.
void tempered_softmax(MotifWriter& m) {
  m.keeps_wide_results = true;
  const DType dtype = m.float_dtype();
  const Shape shape{m.random.between(1, 4), m.random.one_of({2, 5, 17})};
  const Operand logits = m.draw.add_small_input(dtype, shape);
  const auto factor = [](Random& random, std::int64_t /*index*/) {
    return random.one_of<Real>({0.125, 0.5, 0.7, 2, 8, -0.25, -1, -4});
  };
  const Shape of_factors = m.random.one_of<Shape>({{}, {shape[0], 1}, {1, shape[1]}, shape});
  const Arg by = m.random.chance(0.5) ? Arg{static_cast<double>(factor(m.random, 0))}
                                      : Arg{m.input(dtype, of_factors, factor)};
  Operand scaled = m.op(m.random.one_of({"aten::mul.Tensor", "aten::div.Tensor"}), {logits, by});
  if (m.random.chance(0.25)) scaled = m.cast(scaled, DType::float32);
  m.op(m.random.one_of({"aten::softmax.int", "aten::log_softmax.int"}),
       {scaled, m.random.one_of({-1, -1, 0})});
}

// Each token goes to its best experts, whose results are weighed and added up.
void expert_routing(MotifWriter& m) {
  m.keeps_wide_results = true;
  const DType dtype = m.float_dtype();
  const std::int64_t tokens = m.random.between(1, 6);
  const std::int64_t experts = m.random.one_of({4, 8});
  const std::int64_t chosen = m.random.between(1, 2);
  const std::int64_t width = m.random.one_of({2, 4, 8});
  // No two scores of a token are equal, so its choice is beyond doubt.
  const Operand logits =
      m.input(dtype, {tokens, experts},
              [=, turn = m.random.between(0, 7)](Random& /*from*/, std::int64_t index) {
                return static_cast<Real>((index * 3 + index / experts + turn) % experts) / 2;
              });
  const Operand scores =
      m.op("aten::softmax.int", {logits, -1, m.random.chance(0.5) ? Arg{DType::float32} : Arg{}});
  Operand gates = m.picked("aten::topk", {scores, chosen}, 0);
  const Operand routes =
      m.op("aten::view", {m.picked("aten::topk", {scores, chosen}, 1), Shape{-1}});
  if (m.random.chance(0.6))
    gates =
        m.op("aten::div.Tensor", {gates, m.op("aten::sum.dim_IntList", {gates, Shape{-1}, true})});

  const Operand x = m.input(dtype, {tokens, width}, small_numbers(dtype));
  const Operand order = m.op("aten::argsort.stable", {routes, true});
  const Operand owners = m.op("aten::floor_divide", {order, chosen});
  const Operand experts_weights = m.op(
      "aten::index_select",
      {weights(m, dtype, {experts, width}), 0, m.op("aten::index_select", {routes, 0, order})});
  const Operand results =
      m.op("aten::mul.Tensor", {m.op("aten::index_select", {x, 0, owners}), experts_weights});
  const Operand sorted_gates =
      m.op("aten::index_select",
           {m.op("aten::reshape", {m.cast(gates, dtype), Shape{-1, 1}}), 0, order});
  m.op("aten::index_add_", {m.op("aten::zeros_like", {x}), 0, owners,
                            m.op("aten::mul.Tensor", {results, sorted_gates})});
}

// AdamW, or SGD with momentum. The state may lie in one flat buffer.
void optimizer_step(MotifWriter& m) {
  m.keeps_wide_results = true;
  const DType dtype = m.float_dtype();
  const Shape shape{m.random.between(1, 4), m.random.one_of({3, 8, 17})};
  const Operand parameter = m.draw.add_small_input(dtype, shape);
  Operand gradient = m.draw.add_small_input(dtype, shape);
  if (m.random.chance(0.3)) {
    const Operand norm =
        m.op("aten::add.Tensor", {m.op("aten::linalg_vector_norm", {gradient}), 1e-6});
    gradient = m.op("aten::mul_.Tensor",
                    {gradient, m.op("aten::clamp_max", {m.op("aten::reciprocal", {norm}), 1.0})});
  }
  const std::optional<Operand> flat =
      m.random.chance(0.4) ? std::optional(positive(m, dtype, {shape[0], 2, shape[1]}))
                           : std::nullopt;
  const auto state = [&](std::int64_t index) {
    return flat ? m.op("aten::select.int", {*flat, 1, index}) : positive(m, dtype, shape);
  };
  const Operand average = state(0);
  if (m.random.chance(0.3)) {
    m.op("python::foreach_add_", {m.op("aten::mul_.Tensor", {average, 0.9}), gradient});
    m.op("python::add_scaled_", {parameter, average, -0.125});
    return;
  }
  const Operand squares = state(1);
  m.op("aten::mul_.Tensor", {parameter, 0.99});
  m.op("aten::lerp_.Scalar", {average, gradient, 0.1});
  m.op("python::addcmul_", {m.op("aten::mul_.Tensor", {squares, 0.999}), gradient,
                            m.op("aten::mul.Tensor", {gradient, 0.001})});
  const Operand divisor = m.op("aten::add_.Tensor", {m.op("aten::sqrt", {squares}), 1e-8});
  m.op("aten::addcdiv_", {parameter, average, divisor, -0.125});
}

}  // namespace viewfuzz
