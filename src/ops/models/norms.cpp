// Variance, vector norms and the normalization layers.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "ops/models/common.h"

namespace viewfuzz {
namespace {

namespace iv = interval;
namespace ap = approximate;

enum class Centring : std::uint8_t {
  none,     // as in rms_norm
  stable,   // in two passes, or by Welford's updates
  any_way,  // also as mean(x * x) - mean(x) ** 2, or with steps rounded to the dtype, as in eager
};

struct Moments {
  Interval mean = iv::point(0);
  Interval variance;  // the mean of the squared deviations
};

// Both errors are relative to the sizes of the terms, whatever their order.
Moments moments_of(const Numbers& row, DType dtype, Centring centring) {
  if (!are_finite(row)) return {iv::anything(), iv::anything()};
  const auto count = static_cast<Real>(row.size());
  const auto average = [&](const auto& term) {
    Interval sum = iv::point(0);
    for (const Number& x : row) sum = iv::add(sum, term(x.value));
    return Interval{sum.lo / count, sum.hi / count, false};
  };
  const auto square = [](const Interval& x) { return iv::mul(iv::abs(x), iv::abs(x)); };
  const Real error = (count / 2 + 8) * epsilon(dtype);
  const Real power = average(square).hi;
  if (4 * power * count > highest(compute_dtype(dtype))) return {iv::anything(), iv::anything()};

  Moments out;
  if (centring != Centring::none) out.mean = average([](const Interval& x) { return x; });
  const Interval variance =
      average([&](const Interval& x) { return square(iv::sub(x, out.mean)); });
  const Real scale =
      centring == Centring::any_way ? 2 * power : std::sqrt(variance.hi * power) + error * power;
  const Real flushed = smallest_normal(compute_dtype(dtype));
  out.variance = iv::with_absolute_error(variance, error * scale + flushed);
  if (centring == Centring::any_way) {
    const Real of_mean = roundoff(dtype) * iv::magnitude(out.mean);
    out.variance = with_relative_error(iv::with_absolute_error(out.variance, of_mean * of_mean),
                                       roundoff(dtype));
  }
  out.variance.lo = std::max<Real>(out.variance.lo, 0);
  if (centring != Centring::none)
    out.mean = iv::with_absolute_error(out.mean, error * average(iv::abs).hi + flushed);
  return out;
}

Number mean_number(Numerics& d, const Numbers& row, DType dtype) {
  const Approximate share = ap::step(iv::point(1.0L / row.size()), dtype, 2);
  std::vector<Tape::Edge> edges;
  for (const Number& x : row) edges.push_back({x.node, share.range});
  return {moments_of(row, dtype, Centring::stable).mean,
          d.node(compute_dtype(dtype), std::move(edges))};
}

// The backward pass subtracts the mean as it was rounded to the dtype.
Number variance_number(Numerics& d, const Numbers& row, DType dtype, Real correction,
                       bool takes_root, Centring centring = Centring::stable) {
  const auto count = static_cast<Real>(row.size());
  const Moments moments = moments_of(row, dtype, centring);
  const Real factor = count > correction ? count / (count - correction) : kInfinity;
  const Approximate variance =
      count > correction ? ap::abs(Approximate{moments.variance, compute_dtype(dtype)} * factor)
                         : Approximate{};
  const Approximate value = takes_root ? ap::sqrt(variance) : variance;
  const Approximate mean = ap::step(moments.mean, dtype);
  const Approximate outer = takes_root ? 1 / ap::step(value.range, dtype) : 2;
  std::vector<Tape::Edge> edges;
  for (const Number& x : row) {
    const Approximate saved = ap::step(x.value, dtype, 0);
    edges.push_back({x.node, ((saved - mean) * (factor / count) * outer).range});
  }
  return {value.range, d.node(compute_dtype(dtype), std::move(edges))};
}

Operand spread(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand x = args.floats("self");
  const Real correction = args.has("correction") ? args.real("correction") : 1;
  const bool takes_root = base_name(op.schema).starts_with("std");
  const Operand out = over_rows(d, x, args.dims("dim", x), x.dtype, [&](const Numbers& row) {
    return Numbers{op.pick == 1 ? mean_number(d, row, x.dtype)
                                : variance_number(d, row, x.dtype, correction, takes_root)};
  });
  return reshaped(d, with_slack(d, out), d.result().shape);
}

// y = (x - mean) * r, whose gradient is r * (g - mean(g) - y * mean(g * y)). Kernels may round the
// mean and r to the dtype, and compute x * r - mean * r.
Numbers standardized_row(Numerics& d, const Numbers& row, DType dtype, const Interval& eps,
                         Centring centring) {
  const DType precision = compute_dtype(dtype);
  const Moments moments = moments_of(row, dtype, centring);
  const Approximate mean{with_relative_error(moments.mean, roundoff(dtype) + 4 * epsilon(dtype)),
                         precision};
  const Approximate r{
      ap::step(
          ap::rsqrt(Approximate{moments.variance, precision} + Approximate{eps, precision}).range,
          dtype)
          .range,
      precision};
  const Approximate share = r / static_cast<Real>(row.size());
  Numbers out(row.size());
  std::vector<Tape::Edge> to_mean;
  std::vector<Tape::Edge> to_variance;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto normalized = [&](const Interval& x) {
      return (ap::step(x, precision, 4) - mean) * r;
    };
    out[i].value = normalized(row[i].value).range;
    to_mean.push_back({row[i].node, centring == Centring::none ? iv::point(0) : share.range});
    to_variance.push_back(
        {row[i].node, (normalized(iv::maybe_rounded(row[i].value, dtype)) * share).range});
  }
  const Tape::Node mean_hub = d.node(precision, std::move(to_mean));
  const Tape::Node variance_hub = d.node(precision, std::move(to_variance));
  for (std::size_t i = 0; i < row.size(); ++i) {
    out[i].node = d.node(
        precision,
        {{row[i].node, r.range}, {mean_hub, iv::point(-1)}, {variance_hub, iv::neg(out[i].value)}});
  }
  return out;
}

Operand standardized(Numerics& d, const Operand& x, const Shape& dims, const Interval& eps,
                     Centring centring) {
  if (eps.lo <= 0) throw NotCovered{};
  return over_rows(d, x, dims, x.dtype, [&](const Numbers& row) {
    return standardized_row(d, row, x.dtype, eps, centring);
  });
}

Shape dims_from(std::int64_t first, const Layout& x) {
  Shape dims(rank(x) - first);
  std::iota(dims.begin(), dims.end(), first);
  return dims;
}

// Parameters may be float32 beside a 16-bit input.
Operand with_affine(Numerics& d, const Arguments& args, Operand y, const Shape& shape) {
  // Kernels fold the statistics into the weight and the bias, which must not overflow.
  std::vector<Operand> all{y};
  bool is_moderate = true;
  for (const std::string_view name : {"weight", "bias"}) {
    if (!args.has(name)) continue;
    const Numbers numbers = d.numbers(all.emplace_back(args.floats(name)));
    is_moderate = is_moderate && are_finite(numbers) &&
                  largest_magnitude(numbers) < std::sqrt(highest(compute_dtype(y.dtype)));
  }
  if (!is_moderate) return unknown_result(d, all);
  if (args.has("weight"))
    y = d.op("aten::mul.Tensor", {y, reshaped(d, args.floats("weight"), shape)});
  if (args.has("bias")) {
    const Operand bias = reshaped(d, args.floats("bias"), shape);
    y = d.op("aten::add.Tensor", {y, loosened(d, bias, 4 * epsilon(bias.dtype), 0)});
  }
  return with_slack(d, cast_to(d, y, d.result().dtype));
}

Shape along_channels(const Layout& x) {
  Shape shape(x.shape.size() - 1, 1);
  shape.at(0) = -1;
  return shape;
}

Operand layer_norm(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand x = args.floats("input");
  const Shape& shape = list_argument(argument_of(op, "normalized_shape"));
  // Releases differ on the dtype whose epsilon is rms_norm's default.
  const Interval eps = args.has("eps") ? iv::point(args.real("eps"))
                                       : Interval{epsilon(x.dtype), ulp(1, x.dtype), false};
  const Centring centring = op.schema == "aten::rms_norm" ? Centring::none : Centring::stable;
  return with_affine(
      d, args, standardized(d, x, dims_from(rank(x) - std::ssize(shape), x), eps, centring), shape);
}

Operand group_norm(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand x = args.floats("input");
  if (numel(x.shape) == 0) throw NotCovered{};
  const Operand groups = reshaped(d, x, {x.shape[0], args.integer("num_groups"), -1});
  const Operand y = standardized(d, groups, {2}, iv::point(args.real("eps")), Centring::any_way);
  return with_affine(d, args, reshaped(d, y, x.shape), along_channels(x));
}

void update_running_statistics(Numerics& d, const Arguments& args, const Operand& x,
                               const Shape& dims) {
  const auto momentum = static_cast<double>(args.real("momentum"));
  const Operand data = d.op("aten::detach", {x});
  for (const bool is_mean : {true, false}) {
    const Operand running = args.floats(is_mean ? "running_mean" : "running_var");
    const Operand each = over_rows(d, data, dims, x.dtype, [&](const Numbers& row) {
      return Numbers{is_mean ? mean_number(d, row, x.dtype)
                             : variance_number(d, row, x.dtype, 1, false, Centring::any_way)};
    });
    const auto part = [&](const Operand& of, double share) {
      const Operand rough = loosened(d, of, 3 * roundoff(x.dtype) + 8 * epsilon(x.dtype), 0);
      return d.op("aten::mul.Tensor", {cast_to(d, rough, running.dtype), share});
    };
    // instance_norm has statistics for each sample, and averages them.
    const Operand blended =
        d.op("aten::add.Tensor",
             {part(running, 1 - momentum), part(reshaped(d, each, {-1, x.shape[1]}), momentum)});
    d.op("aten::copy_", {running, d.op("aten::mean.dim", {blended, Shape{0}})});
  }
}

void require_statistics_apart(Definition& d, const Args& args) {
  if ((args[3] == Arg{}) != (args[4] == Arg{}))
    throw InvalidProgram("a norm takes both running statistics, or neither");
  for (std::size_t statistic = 3; statistic <= 4 && args[3] != Arg{}; ++statistic) {
    for (std::size_t other = 0; other < statistic; ++other) {
      if (args[other] != Arg{} && d.share_memory(d.tensor(args[other]), d.tensor(args[statistic])))
        throw UndefinedBehaviour("running statistics overlap another argument");
    }
  }
}

Operand channel_norm(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand x = args.floats("input");
  const bool spans_batch = op.schema == "aten::batch_norm";
  if (rank(x) < (spans_batch ? 2 : 3) || numel(x.shape) == 0)
    throw InvalidProgram(cat(op.schema, " needs a batch with channels and elements"));
  if (!args.flag(spans_batch ? "training" : "use_input_stats")) {
    const auto statistic = [&](std::string_view name) {
      return loosened(d, reshaped(d, args.floats(name), along_channels(x)), 4 * epsilon(x.dtype),
                      0);
    };
    const Operand variance =
        d.op("aten::add.Tensor", {statistic("running_var"), argument_of(op, "eps")});
    const Operand centred = d.op(
        "aten::sub.Tensor", {loosened(d, x, 4 * epsilon(x.dtype), 0), statistic("running_mean")});
    return with_affine(d, args,
                       d.op("aten::mul.Tensor", {centred, d.op("aten::rsqrt", {variance})}),
                       along_channels(x));
  }
  Shape dims = dims_from(2, x);
  if (spans_batch) dims.push_back(0);
  if (numel(x.shape) == x.shape[1] * (spans_batch ? 1 : x.shape[0]))
    throw InvalidProgram(cat(op.schema, " needs more than one value for each channel"));
  const Operand y = standardized(d, x, dims, iv::point(args.real("eps")), Centring::any_way);
  if (args.has("running_mean")) update_running_statistics(d, args, x, dims);
  return with_affine(d, args, y, along_channels(x));
}

// The backward pass divides by the norm as it was rounded to the input's dtype.
Number norm_number(Numerics& d, const Numbers& row, DType precision, DType dtype, Real order) {
  std::vector<Interval> terms;
  for (const Number& x : row)
    terms.push_back(order == 1 ? iv::abs(x.value)
                               : ap::pow({iv::abs(x.value), precision}, order).range);
  const Approximate sum = ap::abs(ap::step(iv::sum(terms, precision), precision));
  const Approximate norm =
      order == 1 ? sum : ap::pow(sum, ap::step(iv::point(1 / order), precision));
  std::vector<Tape::Edge> edges;
  for (const Number& x : row) {
    const Approximate saved = ap::step(x.value, dtype, 0);
    const Approximate size = order == 1 ? 1
                                        : ap::pow(ap::abs(saved), order - 1) /
                                              ap::pow(ap::step(norm.range, dtype), order - 1);
    edges.push_back({x.node, ap::kink(saved, 0, size, -size).range});
  }
  return {norm.range, d.node(precision, std::move(edges))};
}

Operand vector_norm(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const DType dtype = d.result().dtype;
  const Operand x = cast_to(d, args.floats("self"), dtype);
  const Real order = args.real("ord");
  const Shape dims = args.dims("dim", x);
  if (numel(x.shape) == 0 || (std::isfinite(order) && order < 1)) throw NotCovered{};
  const Operand norms =
      std::isinf(order)
          ? d.op(order > 0 ? "aten::amax" : "aten::amin", {d.op("aten::abs", {x}), dims})
          : over_rows(d, x, dims, dtype, [&](const Numbers& row) {
              return Numbers{
                  norm_number(d, row, compute_dtype(dtype), args.tensor("self").dtype, order)};
            });
  return reshaped(d, with_slack(d, norms), d.result().shape);
}

Operand define_normalize(Definition& d, const Args& args) {
  const Operand norm = d.op("aten::linalg_vector_norm",
                            {args[0], args[1], Shape{std::get<std::int64_t>(args[2])}, true});
  return d.op("aten::div.Tensor", {args[0], d.op("aten::clamp_min", {norm, args[3]})});
}

double draw_eps(Draw& draw) { return draw.one_of({1e-5, 1e-5, 1e-3, 0.5}); }

Args propose_spread(Draw& draw) {
  const Operand x = draw_rows(draw);
  return {x, draw.chance(0.15) ? Arg{} : Arg{draw_dims(draw, x)},
          draw.one_of<Arg>({None{}, None{}, 0, 0, 2, 0.5}), draw.chance(0.3)};
}

OpInfo spread_entry(std::string_view name, double weight) {
  return {
      .schema = cat("aten::", name, ".correction"),
      .parameters = "Tensor self, Dim[1]? dim=None, *, Scalar? correction=None, bool keepdim=False",
      .python = name.ends_with("mean") ? cat("torch.", name, "(...)[{pick}]") : "",
      .role = "var",
      .weight = weight,
      .envelope = spread,
      .propose = propose_spread};
}

Args propose_layer_norm(Draw& draw, bool is_centred) {
  const Operand x = draw_rows(draw);
  if (rank(x) == 0) throw NoFit{};
  const Shape shape(x.shape.end() - (draw.chance(0.75) ? 1 : draw.between(1, rank(x))),
                    x.shape.end());
  Args args{x, shape, draw_optional(draw, 0.6, x.dtype, shape)};
  if (is_centred) args.push_back(draw_optional(draw, 0.5, x.dtype, shape));
  args.push_back(!is_centred && draw.chance(0.3) ? Arg{} : Arg{draw_eps(draw)});
  return args;
}

Operand draw_channels(Draw& draw, std::int64_t least_rank) {
  Shape shape{draw.between(1, 3), draw.one_of<std::int64_t>({1, 2, 3, 4, 6, 16})};
  for (std::int64_t dims = draw.between(least_rank, 4) + (draw.chance(0.1) ? 1 : 0); dims > 2;
       --dims)
    shape.push_back(draw.between(2, 5));
  return draw_floats(draw, shape);
}

Args propose_group_norm(Draw& draw) {
  const Operand x = draw_channels(draw, 2);
  const Shape channels{x.shape[1]};
  return {x, std::gcd(x.shape[1], draw.one_of<std::int64_t>({1, 2, 3, 4, 48})),
          draw_optional(draw, 0.6, x.dtype, channels), draw_optional(draw, 0.5, x.dtype, channels),
          draw_eps(draw)};
}

OpInfo channel_norm_entry(std::string_view name, const char* parameters, std::int64_t least_rank,
                          double weight) {
  const auto propose = [=](Draw& draw) {
    const Operand x = draw_channels(draw, least_rank);
    const DType dtype = is_half(x.dtype) && draw.chance(0.4) ? DType::float32 : x.dtype;
    const Shape channels{x.shape[1]};
    const bool is_training = draw.chance(0.65);
    const bool tracks = !is_training || draw.chance(0.7);
    return Args{x,
                draw_optional(draw, 0.7, dtype, channels),
                draw_optional(draw, 0.6, dtype, channels),
                draw_optional(draw, tracks ? 1 : 0, dtype, channels),
                tracks ? Arg{draw_between(draw, dtype, channels, 0.25, 4)} : Arg{},
                is_training,
                draw.one_of({0.1, 0.1, 0.5, 1.0}),
                draw_eps(draw),
                draw.chance(0.7)};
  };
  return {.schema = cat("aten::", name),
          .parameters = parameters,
          .python = cat("torch.", name, "(...)"),
          .weight = weight,
          .envelope = channel_norm,
          .updates = {3, 4},
          .require = require_statistics_apart,
          .propose = propose};
}

}  // namespace

std::vector<OpInfo> norm_ops() {
  return in_family(
      Family::norm,
      {spread_entry("var", 1.2),
       spread_entry("std", 0.6),
       spread_entry("var_mean", 0.6),
       spread_entry("std_mean", 0.3),
       {.schema = "aten::layer_norm",
        .parameters = "Tensor input, int[] normalized_shape, Tensor? weight=None, Tensor? "
                      "bias=None, float eps=1e-5",
        .python = "torch.nn.functional.layer_norm(...)",
        .weight = 2,
        .envelope = layer_norm,
        .propose = [](Draw& draw) { return propose_layer_norm(draw, true); }},
       {.schema = "aten::rms_norm",
        .parameters = "Tensor input, int[] normalized_shape, Tensor? weight=None, float? eps=None",
        .python = "torch.nn.functional.rms_norm(...)",
        .needs = "rms_norm",
        .envelope = layer_norm,
        .propose = [](Draw& draw) { return propose_layer_norm(draw, false); }},
       {.schema = "aten::group_norm",
        .parameters =
            "Tensor input, int num_groups, Tensor? weight=None, Tensor? bias=None, float eps=1e-5",
        .python = "torch.group_norm(...)",
        .envelope = group_norm,
        .propose = propose_group_norm},
       channel_norm_entry(
           "batch_norm",
           "Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, "
           "bool training, float momentum, float eps, bool cudnn_enabled",
           2, 1.5),
       channel_norm_entry(
           "instance_norm",
           "Tensor input, Tensor? weight, Tensor? bias, Tensor? running_mean, Tensor? running_var, "
           "bool use_input_stats, float momentum, float eps, bool cudnn_enabled",
           3, 0.6),
       {.schema = "aten::linalg_vector_norm",
        .parameters = "Tensor self, Scalar ord=2, Dim[1]? dim=None, bool keepdim=False, *, "
                      "ScalarType? dtype=None",
        .python = "torch.linalg.vector_norm(...)",
        .envelope = vector_norm,
        .propose =
            [](Draw& draw) {
              constexpr auto infinity = static_cast<double>(kInfinity);
              const Operand x = draw_rows(draw);
              return Args{x, draw.one_of<Arg>({2, 2, 1, 3, 1.5, infinity, -infinity}),
                          draw.chance(0.2) ? Arg{} : Arg{draw_dims(draw, x)}, draw.chance(0.3),
                          draw.chance(0.15) ? Arg{draw.dtype(is_arithmetic_float)} : Arg{}};
            }},
       {.schema = "python::normalize",
        .parameters = "Tensor input, Scalar p, Dim dim, float eps",
        .python = "torch.nn.functional.normalize(...)",
        .weight = 0.4,
        .define = define_normalize,
        .propose = [](Draw& draw) {
          const Operand x = draw_rows(draw);
          return Args{x, draw.one_of<Arg>({2, 2, 1}), draw_row_dim(draw, x),
                      draw.one_of({1e-12, 2.5})};
        }}});
}

}  // namespace viewfuzz
