// Convolutions in one to three dims, plain and transposed.
#include <algorithm>

#include "base/error.h"
#include "ops/models/common.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// Winograd's algorithm and the FFT spread their errors over a whole tile.
constexpr Real kTransformEpsilons = 32;

struct Geometry {
  Shape input;  // the spatial sizes, as are the next two
  Shape kernel;
  Shape output;
  Shape stride;
  Shape padding;
  Shape dilation;
  bool is_transposed = false;
};

// One multiplication: of the input at one place in its plane, by the kernel at one of its own.
struct Tap {
  std::int64_t input = 0;
  std::int64_t kernel = 0;
};

std::vector<Tap> taps_of(const Geometry& g, std::int64_t place) {
  std::vector<Tap> taps{{}};
  std::int64_t inner = numel(g.output);
  for (std::size_t dim = 0; dim < g.output.size(); ++dim) {
    inner /= g.output[dim];
    const std::int64_t at = place / inner % g.output[dim];
    std::vector<Tap> longer;
    for (const Tap& tap : taps) {
      for (std::int64_t k = 0; k < g.kernel[dim]; ++k) {
        const std::int64_t shift = k * g.dilation[dim] - g.padding[dim];
        if (g.is_transposed && (at - shift) % g.stride[dim] != 0) continue;
        const std::int64_t from =
            g.is_transposed ? (at - shift) / g.stride[dim] : at * g.stride[dim] + shift;
        if (from >= 0 && from < g.input[dim])
          longer.push_back({tap.input * g.input[dim] + from, tap.kernel * g.kernel[dim] + k});
      }
    }
    taps = std::move(longer);
  }
  return taps;
}

Geometry geometry_of(const Op& op, const Arguments& args, const Layout& result) {
  const Shape weight = args.tensor("weight").shape;
  const std::size_t dims = weight.size() - 2;
  const auto spatial = [&](const Shape& shape) { return Shape(shape.end() - dims, shape.end()); };
  Geometry g{spatial(args.tensor("input").shape),
             spatial(weight),
             spatial(result.shape),
             args.list("stride", dims),
             Shape(dims),
             args.list("dilation", dims),
             op.schema.starts_with("aten::conv_transpose") || args.flag("transposed")};
  const auto* named = std::get_if<std::string>(&argument_of(op, "padding"));
  if (named == nullptr) g.padding = args.list("padding", dims);
  for (std::size_t dim = 0; named != nullptr && *named == "same" && dim < dims; ++dim)
    g.padding[dim] = g.dilation[dim] * (g.kernel[dim] - 1) / 2;
  return g;
}

// Kernels may keep partial sums in the dtype, and add the bias before or after rounding.
Operand convolved(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand input = args.floats("input");
  const Operand weight = args.floats("weight");
  const Layout result = d.result();
  const DType dtype = result.dtype;
  if (numel(input.shape) * numel(weight.shape) * numel(result.shape) == 0) throw NotCovered{};
  const Geometry g = geometry_of(op, args, result);
  const std::int64_t groups = args.integer("groups");
  const std::int64_t ins = (g.is_transposed ? weight.shape[0] / groups : weight.shape[1]);
  const std::int64_t outs = (g.is_transposed ? weight.shape[1] : weight.shape[0] / groups);
  if (numel(result.shape) * ins * numel(g.kernel) > kMostEnvelopeTerms) throw NotCovered{};

  const Numbers x = d.numbers(input);
  const Numbers w = d.numbers(weight);
  const Numbers bias = args.has("bias") ? d.numbers(args.floats("bias")) : Numbers{};
  if (!are_finite(x) || !are_finite(w))
    return unknown_result(d, args.has("bias") ? std::vector{input, weight, args.tensor("bias")}
                                              : std::vector{input, weight});
  const Real spread = kTransformEpsilons * epsilon(dtype);
  const Real error = spread * largest_magnitude(x) * largest_magnitude(w) *
                     std::sqrt(static_cast<Real>(ins * numel(g.kernel)));
  const auto leak = [&](const Numbers& to, const Numbers& other) {
    const Real size =
        spread * largest_magnitude(other) / std::sqrt(static_cast<Real>(numel(result.shape)));
    return Tape::Edge{hub_of(d, to, iv::point(1)), {-size, size, false}};
  };
  const std::vector<Tape::Edge> leaks{leak(x, w), leak(w, x)};

  const std::int64_t places = numel(g.output);
  Numbers out(numel(result.shape));
  for (std::int64_t place = 0; place < places; ++place) {
    const std::vector<Tap> taps = taps_of(g, place);
    for (std::int64_t plane = 0; plane * places < std::ssize(out); ++plane) {
      const std::int64_t channel = plane % (outs * groups);
      std::vector<Interval> terms;
      std::vector<Tape::Edge> edges = leaks;
      for (std::int64_t c = 0; c < ins; ++c) {
        const std::int64_t filter = g.is_transposed
                                        ? (channel / outs * ins + c) * outs + channel % outs
                                        : channel * ins + c;
        for (const Tap& tap : taps) {
          const Number& a = x[(plane / outs * ins + c) * numel(g.input) + tap.input];
          const Number& b = w[filter * numel(g.kernel) + tap.kernel];
          terms.push_back(approximate::step(iv::mul(a.value, b.value), dtype, 0).range);
          if (a.node != Tape::kConstant) edges.push_back({a.node, b.value});
          if (b.node != Tape::kConstant) edges.push_back({b.node, a.value});
        }
      }
      if (!bias.empty()) {
        terms.push_back(bias[channel].value);
        edges.push_back({bias[channel].node, iv::point(1)});
      }
      out[plane * places + place] = {iv::with_absolute_error(iv::sum(terms, dtype), error),
                                     d.node(dtype, std::move(edges))};
    }
  }
  return d.tensor_of(dtype, result.shape, out);
}

// LibTorch divides by these before it checks them all.
void require_positive_steps(Definition& /*d*/, const Args& args) {
  constexpr std::int64_t farthest = 1 << 16;
  for (const Arg& arg : std::span(args).subspan(2)) {
    const auto* list = std::get_if<Shape>(&arg);
    const auto is_bad = [](std::int64_t n) { return n < 0 || n > farthest; };
    if (list != nullptr && (list->empty() || std::ranges::any_of(*list, is_bad)))
      throw InvalidProgram(cat("strides, paddings and dilations must be lists of 0 to ", farthest));
  }
}

enum class ConvolutionForm : std::uint8_t { plain, named_padding, transposed };

Args propose_convolution(Draw& draw, std::int64_t dims, ConvolutionForm form) {
  using enum ConvolutionForm;
  Shape shape{draw.between(1, 2), draw.one_of<std::int64_t>({1, 2, 3, 4, 4, dims == 3 ? 2 : 16})};
  for (std::int64_t dim = 0; dim < dims; ++dim)
    shape.push_back(draw.between(1, dims == 3 ? 3 : shape[1] > 4 ? 4 : 6));
  if (draw.chance(0.08)) shape.erase(shape.begin());
  const Operand x = draw_floats(draw, shape);
  const std::int64_t channels = x.shape.end()[-dims - 1];
  const std::int64_t groups = draw.chance(0.6)                        ? 1
                              : channels % 2 == 0 && draw.chance(0.5) ? 2
                                                                      : channels;
  const std::int64_t outs = draw.one_of<std::int64_t>({1, 2, 3, groups == 1 ? 8 : 1});
  const auto each = [&](std::int64_t usual, std::int64_t most) {
    Shape list{usual};
    if (draw.chance(0.55)) return list;
    list.resize(draw.chance(0.5) ? 1 : dims);
    for (std::int64_t& n : list) n = draw.between(usual, most);
    return list;
  };
  Shape weight =
      form == transposed ? Shape{channels, outs} : Shape{outs * groups, channels / groups};
  const bool is_pointwise = draw.chance(0.2);
  for (std::int64_t dim = 0; dim < dims; ++dim)
    weight.push_back(is_pointwise ? 1 : draw.between(1, 3));
  Args args{x, draw.tensor_of(x.dtype, weight), draw_optional(draw, 0.6, x.dtype, {outs * groups}),
            form == named_padding ? Shape{1} : each(1, 3)};
  args.push_back(form == named_padding ? Arg{std::string(draw.chance(0.8) ? "same" : "valid")}
                                       : Arg{each(0, 2)});
  if (form == transposed) args.insert(args.end(), {each(0, 1), groups, each(1, 2)});
  if (form != transposed) args.insert(args.end(), {each(1, 2), groups});
  return args;
}

OpInfo convolution(std::int64_t dims, ConvolutionForm form, double weight) {
  using enum ConvolutionForm;
  const std::string name = cat(form == transposed ? "conv_transpose" : "conv", dims, 'd');
  const std::string parameters =
      cat("Tensor input, Tensor weight, Tensor? bias=None, int[1] stride=[1], ",
          form == named_padding ? "str padding='valid'" : "int[1] padding=[0]",
          form == transposed ? ", int[1] output_padding=[0], int groups=1, int[1] dilation=[1]"
                             : ", int[1] dilation=[1], int groups=1");
  return {.schema = cat("aten::", name,
                        form == named_padding            ? ".padding"
                        : form == transposed && dims > 1 ? ".input"
                                                         : ""),
          .parameters = parameters.c_str(),
          .python = cat("torch.nn.functional.", name, "(...)"),
          .role = form == transposed ? "conv_transpose" : "conv",
          .weight = weight,
          .envelope = convolved,
          .require = require_positive_steps,
          .propose = [=](Draw& draw) { return propose_convolution(draw, dims, form); }};
}

}  // namespace

std::vector<OpInfo> convolution_ops() {
  std::vector<OpInfo> ops;
  for (const auto& [dims, weight] : {std::pair{1, 0.8}, {2, 3.0}, {3, 0.5}}) {
    ops.push_back(convolution(dims, ConvolutionForm::plain, weight));
    ops.push_back(convolution(dims, ConvolutionForm::named_padding, weight / 4));
    ops.push_back(convolution(dims, ConvolutionForm::transposed, weight / 2));
  }
  return in_family(Family::convolution, std::move(ops));
}

}  // namespace viewfuzz
