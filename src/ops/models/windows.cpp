// Pooling and interpolation. Each result is a weighted sum or the maximum of a window of its plane.
// LibTorch tells the windows and the weights, when it is run on planes with a single 1 in them.
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ops/models/common.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

enum class WindowKind : std::uint8_t {
  average,
  maximum,
  nearest,  // one element
  blend,    // with weights that come from rounded coordinates
};

struct Weighted {
  std::size_t place = 0;
  Real weight = 0;
};
using Window = std::vector<Weighted>;

std::vector<Window> windows_of(Numerics& d, Op op, const Layout& x, std::int64_t dims) {
  Shape shape(x.shape.end() - dims, x.shape.end());
  const Shape result = d.result().shape;
  const std::int64_t places = numel(shape);
  std::vector<Window> windows(numel({result.end() - dims, result.end()}));
  if (numel(x.shape) == 0 || windows.empty() ||
      places * (places + std::ssize(windows)) > kMostEnvelopeTerms)
    throw NotCovered{};
  std::vector<Real> basis(places * places);
  for (std::int64_t place = 0; place < places; ++place) basis[place * (places + 1)] = 1;
  shape.insert(shape.begin(), {places, 1});
  op.pick = 0;
  const std::vector<Real> weights =
      d.probe(op, contiguous_layout(compute_dtype(x.dtype), shape), basis);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0 && std::isfinite(weights[i]))
      windows[i % windows.size()].push_back({i / windows.size(), weights[i]});
  }
  return windows;
}

// Which of two equal elements gives the index, and gets the gradient, is not promised.
Number greatest_in(Numerics& d, const Window& window, std::span<const Number> plane, DType dtype,
                   bool locates) {
  // The backward pass would write outside the gradient.
  if (window.empty()) throw UndefinedBehaviour("a window holds nothing but padding");
  Interval best = plane[window.front().place].value;
  for (const Weighted& one : window) best = iv::maximum(best, plane[one.place].value);
  Window rivals;
  std::ranges::copy_if(window, std::back_inserter(rivals), [&](const Weighted& one) {
    return best.nan ||
           iv::maybe_rounded(plane[one.place].value, dtype).hi >= iv::maybe_rounded(best, dtype).lo;
  });
  const bool is_sure = rivals.size() == 1 && best.lo > -kInfinity;
  if (locates)
    return {is_sure ? iv::point(static_cast<Real>(rivals.front().place)) : iv::anything()};
  std::vector<Tape::Edge> edges;
  for (const Weighted& one : rivals)
    edges.push_back({plane[one.place].node, iv::truth(!is_sure, true)});
  return {best, d.node(dtype, std::move(edges))};
}

Number sum_in(Numerics& d, const Window& window, std::span<const Number> plane, DType dtype,
              DType precision, Real weight_error) {
  std::vector<Interval> terms;
  std::vector<Tape::Edge> edges;
  for (const Weighted& one : window) {
    const Interval weight = iv::with_absolute_error(
        with_relative_error(iv::point(one.weight), 8 * epsilon(dtype)), weight_error);
    terms.push_back(approximate::step(iv::mul(plane[one.place].value, weight), precision).range);
    edges.push_back({plane[one.place].node, with_relative_error(weight, 3 * roundoff(dtype))});
  }
  // Kernels add the elements before they divide.
  std::vector<Interval> undivided;
  for (const Weighted& one : window) undivided.push_back(plane[one.place].value);
  const bool may_overflow = !iv::is_finite(iv::sum(undivided, dtype)) &&
                            iv::is_finite(iv::sum(undivided, DType::float64));
  return {may_overflow ? iv::anything() : iv::sum(terms, precision),
          d.node(dtype, std::move(edges))};
}

// A weight that is 0 in one kernel is a rounding error in another, so any element may leak in.
Numbers blended(Numerics& d, const std::vector<Window>& windows, const Numbers& plane,
                const Layout& x, std::int64_t dims) {
  const Real longest = static_cast<Real>(*std::max_element(x.shape.end() - dims, x.shape.end()));
  const Real error = (4 + 2 * longest) * static_cast<Real>(dims) * epsilon(x.dtype);
  const Real rounding = is_half(x.dtype) ? roundoff(x.dtype) * static_cast<Real>(dims) : 0;
  // Cubic weights exceed 1, so a partial sum may overflow before it gets such a weight.
  const bool stays_finite =
      are_finite(plane) && 4 * largest_magnitude(plane) < highest(compute_dtype(x.dtype));
  const Real leak = stays_finite ? 4 * error * largest_magnitude(plane) : kInfinity;
  const Tape::Node hub = hub_of(d, plane, iv::point(1));
  Numbers out;
  for (const Window& window : windows) {
    const Number sum = sum_in(d, window, plane, x.dtype, compute_dtype(x.dtype), rounding);
    out.push_back({leak < kInfinity ? iv::with_absolute_error(sum.value, leak) : iv::anything(),
                   d.node(x.dtype, {{sum.node, iv::point(1)}, {hub, {-error, error, false}}})});
  }
  return out;
}

// Eager's backward pass is not always that of its forward pass. Where a size stays or doubles
// although its scale says otherwise, some kernels go by the one and some by the other. Antialiasing
// to a size of 1 differs too.
bool has_other_backward(const Op& op, const Layout& x, const Layout& result) {
  if (op.schema.ends_with("_aa.vec") &&
      std::count(result.shape.begin() + 2, result.shape.end(), 1) > 0)
    return true;
  const auto* scales = std::get_if<std::vector<double>>(&op.args.back());
  for (std::size_t i = 0; scales != nullptr && i < scales->size(); ++i) {
    for (const std::int64_t factor : {1, 2}) {
      if (result.shape[i + 2] == factor * x.shape[i + 2] &&
          (*scales)[i] != static_cast<double>(factor))
        return true;
    }
  }
  return false;
}

Operand over_windows(Numerics& d, const Op& op, std::int64_t dims, WindowKind kind) {
  const Operand x = Arguments(d, op).floats(op_info(op).parameters.front().name);
  const std::vector<Window> windows = windows_of(d, op, x, dims);
  const Numbers all = d.numbers(x);
  const std::int64_t places = numel({x.shape.end() - dims, x.shape.end()});
  // Eager's kernels for three dims keep their sums in the dtype.
  const DType precision = dims == 3 ? x.dtype : compute_dtype(x.dtype);
  Numbers out;
  for (auto first = all.begin(); first != all.end(); first += places) {
    const Numbers plane(first, first + places);
    if (kind == WindowKind::blend) {
      std::ranges::copy(blended(d, windows, plane, x, dims), std::back_inserter(out));
      continue;
    }
    for (const Window& window : windows) {
      out.push_back(kind == WindowKind::average
                        ? sum_in(d, window, plane, x.dtype, precision, 0)
                        : greatest_in(d, window, plane, x.dtype, op.pick == 1));
    }
  }
  if (has_other_backward(op, x, d.result())) {
    const Tape::Node unknown = hub_of(d, all, iv::anything());
    for (Number& number : out) number.node = unknown;
  }
  return d.tensor_of(d.result().dtype, d.result().shape, out);
}

void require_moderate_windows(Definition& /*d*/, const Args& args) {
  constexpr std::int64_t farthest = 1 << 16;
  for (const Arg& arg : args) {
    const auto* sizes = std::get_if<Shape>(&arg);
    if (sizes != nullptr &&
        std::ranges::any_of(*sizes, [](std::int64_t n) { return n < 0 || n > farthest; }))
      throw InvalidProgram(cat("the sizes of windows and results must be from 0 to ", farthest));
  }
}

Operand draw_planes(Draw& draw, std::int64_t dims, bool needs_batch) {
  Shape shape{draw.between(1, 2), draw.one_of<std::int64_t>({1, 2, 3, dims == 3 ? 1 : 8})};
  for (std::int64_t dim = 0; dim < dims; ++dim)
    shape.push_back(draw.between(1, dims == 3 ? 5 : dims == 2 ? 9 : 33));
  if (!needs_batch && draw.chance(0.15)) shape.erase(shape.begin());
  return draw_floats(draw, shape);
}

Shape draw_sizes(Draw& draw, std::int64_t dims, std::int64_t low, std::int64_t high) {
  Shape sizes(dims, draw.between(low, high));
  if (draw.chance(0.5)) std::ranges::generate(sizes, [&] { return draw.between(low, high); });
  return sizes;
}

// Inductor unrolls windows of up to 25 elements, and treats larger ones in another way.
Args propose_pool(Draw& draw, std::int64_t dims) {
  const Operand x = draw_planes(draw, dims, false);
  const Shape kernel = draw_sizes(draw, dims, 1, draw.chance(0.15) ? 7 : 3);
  Shape padding = kernel;
  const bool pads = draw.chance(0.5);
  for (std::int64_t& size : padding) size = pads ? draw.between(0, size / 2) : 0;
  return {x, kernel, draw.chance(0.3) ? Shape{} : draw_sizes(draw, dims, 1, 3),
          pads ? padding : Shape{0}};
}

struct WindowOp {
  std::string name;
  std::string overload;
  std::string parameters;
  std::string python;
  std::string_view role;
  WindowKind kind;
  double weight;
  std::function<Args(Draw&)> propose;
};

OpInfo window_entry(std::int64_t dims, const WindowOp& op) {
  const std::string python = op.python.empty() ? op.name + "(...)" : op.python;
  return {
      .schema = cat("aten::", op.name, op.overload),
      .parameters = op.parameters.c_str(),
      .python = "torch.nn.functional." + python,
      .role = op.role,
      .weight = op.weight * (dims == 2 ? 1 : 0.3),
      .envelope = [dims, kind = op.kind](
                      Numerics& d, const Op& call) { return over_windows(d, call, dims, kind); },
      .require = require_moderate_windows,
      .propose = op.propose};
}

std::vector<WindowOp> pools(std::int64_t dims) {
  const std::string window =
      "Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=[0], ";
  const std::string maximum = window + "int[1] dilation=[1], bool ceil_mode=False";
  const auto propose_average = [=](Draw& draw) {
    Args args = propose_pool(draw, dims);
    args.insert(args.end(), {draw.chance(0.4), draw.chance(0.6)});
    if (dims > 1 && draw.chance(0.2)) args.emplace_back(draw.between(1, 5));
    return args;
  };
  const auto propose_maximum = [=](Draw& draw) {
    Args args = propose_pool(draw, dims);
    args.insert(args.end(),
                {draw.chance(0.7) ? Shape{1} : draw_sizes(draw, dims, 1, 3), draw.chance(0.4)});
    return args;
  };
  const auto propose_adaptive = [=](Draw& draw) {
    return Args{draw_planes(draw, dims, false),
                draw_sizes(draw, dims, 1, draw.chance(0.3) ? 7 : 3)};
  };
  const std::string adaptive = "Tensor self, int[] output_size";
  return {
      {cat("avg_pool", dims, 'd'), "",
       cat(window, "bool ceil_mode=False, bool count_include_pad=True",
           dims > 1 ? ", int? divisor_override=None" : ""),
       "", "avg_pool", WindowKind::average, 1.5, propose_average},
      {cat("max_pool", dims, 'd'), "", maximum, "", "max_pool", WindowKind::maximum, 1.2,
       propose_maximum},
      {cat("max_pool", dims, "d_with_indices"), "", maximum,
       cat("max_pool", dims, "d(..., return_indices=True)[{pick}]"), "max_pool",
       WindowKind::maximum, 0.5, propose_maximum},
      {cat("adaptive_avg_pool", dims, 'd'), "", adaptive, "", "adaptive_avg_pool",
       WindowKind::average, 0.8, propose_adaptive},
      {cat("adaptive_max_pool", dims, 'd'), "", adaptive,
       cat("adaptive_max_pool", dims, "d(..., return_indices=True)[{pick}]"), "adaptive_max_pool",
       WindowKind::maximum, 0.6, propose_adaptive},
  };
}

WindowOp interpolation(std::int64_t dims, std::string name, std::string_view mode,
                       std::string_view more = "") {
  const bool blends = !mode.starts_with("nearest");
  const auto propose = [=](Draw& draw) {
    Args args{draw_planes(draw, dims, true), None{}};
    if (blends) args.emplace_back(draw.chance(0.4));
    std::vector<double> scales(dims, draw.one_of({2.0, 2.0, 3.0, 0.5, 1.5, 0.7, 1.3}));
    if (draw.chance(0.3)) scales.back() = draw.one_of({1.0, 2.0, 0.6, 2.5});
    args.emplace_back(scales);
    if (draw.chance(0.5))
      std::tie(args[1], args.back()) =
          std::pair(draw_sizes(draw, dims, 1, dims == 3 ? 6 : 13), None{});
    return args;
  };
  return {std::move(name),
          ".vec",
          cat("Tensor input, int[]? output_size, ", blends ? "bool align_corners, " : "",
              "float[]? scale_factors"),
          cat("interpolate({0}, {1,}, ", blends ? "{3,}" : "{2,}", ", \"", mode, '"',
              blends ? ", align_corners={2}" : "", more, ')'),
          blends ? "interpolate" : "interpolate nearest",
          blends ? WindowKind::blend : WindowKind::nearest,
          0.6,
          propose};
}

}  // namespace

std::vector<OpInfo> window_ops() {
  std::vector<OpInfo> ops;
  for (const auto& [dims, linear] : {std::pair{1, "linear"}, {2, "bilinear"}, {3, "trilinear"}}) {
    std::vector<WindowOp> these = pools(dims);
    these.push_back(interpolation(dims, cat("upsample_nearest", dims, 'd'), "nearest"));
    these.push_back(
        interpolation(dims, cat("_upsample_nearest_exact", dims, 'd'), "nearest-exact"));
    these.push_back(interpolation(dims, cat("upsample_", linear, dims, 'd'), linear));
    if (dims == 2) {
      these.push_back(interpolation(dims, "upsample_bicubic2d", "bicubic"));
      these.push_back(
          interpolation(dims, "_upsample_bilinear2d_aa", "bilinear", ", antialias=True"));
      these.push_back(interpolation(dims, "_upsample_bicubic2d_aa", "bicubic", ", antialias=True"));
    }
    for (const WindowOp& op : these) ops.push_back(window_entry(dims, op));
  }
  return in_family(Family::convolution, std::move(ops));
}

}  // namespace viewfuzz
