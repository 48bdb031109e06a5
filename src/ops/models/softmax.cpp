// Softmax and its kin. The bounds hold for the two-pass form, the online form and flash
// attention's.
#include "ops/models/softmax.h"

#include <algorithm>
#include <cmath>

namespace viewfuzz {
namespace {

namespace iv = interval;
namespace ap = approximate;

// Of a fast exp and of the rescaling in an online softmax.
constexpr Real kSoftmaxEpsilons = 32;

// The logarithm of a sum of exponentials, a term at a time.
class LogSum {
 public:
  // `error` is that of each exponent, beyond its envelope.
  LogSum(DType dtype, Real error) : dtype_(dtype), error_(error) {}

  void add(const Interval& x) {
    is_nan_ = is_nan_ || !iv::has_numbers(x);
    is_unknown_ = is_unknown_ || x.nan || x.hi == kInfinity;
    if (is_unknown_) return;
    top_ = std::max(top_, x.hi);
    const Interval term = exponent(x);
    low_ = joined(low_, term.lo);
    high_ = joined(high_, term.hi);
    ++count_;
  }

  // A kernel may scale x and the row's maximum apart, before it subtracts them.
  Interval exponent(const Interval& x) const {
    return iv::with_absolute_error(with_relative_error(x, 4 * epsilon(dtype_)), error_);
  }

  bool is_masked() const { return !is_unknown_ && top_ == -kInfinity; }

  Interval total() const {
    if (is_nan_) return iv::only_nan();
    if (is_masked()) return iv::point(-kInfinity);
    if (is_unknown_ || low_ == -kInfinity) return iv::anything();
    const Real epsilons = kSoftmaxEpsilons + count_ / 2 + 4 * std::abs(top_);
    return iv::with_absolute_error({low_, high_, false}, epsilons * epsilon(dtype_));
  }

  // Eager rounds the differences, their sum and its logarithm to the tensor's dtype.
  Interval total_in_steps() const {
    return iv::with_absolute_error(total(), (3 + 2 * std::log(count_ + 1)) * roundoff(dtype_));
  }

 private:
  static Real joined(Real a, Real b) {
    const auto [low, high] = std::minmax(a, b);
    return low == -kInfinity ? high : high + std::log1p(std::exp(low - high));
  }

  DType dtype_;
  Real error_;
  Real low_ = -kInfinity;
  Real high_ = -kInfinity;
  Real top_ = -kInfinity;
  Real count_ = 0;
  bool is_nan_ = false;
  bool is_unknown_ = false;
};

LogSum log_sum_of(const Numbers& row, DType dtype, Real error = 0) {
  LogSum sum(dtype, error);
  for (const Number& x : row) sum.add(x.value);
  return sum;
}

// Flash attention rounds each exponential before it knows their sum.
Interval probability(const Interval& logarithm, DType dtype) {
  if (logarithm.hi == -kInfinity && !logarithm.nan) return iv::either_zero(iv::point(0));
  Interval p = iv::increasing(expl, {logarithm.lo, std::min<Real>(logarithm.hi, 1), logarithm.nan});
  p = with_relative_error(p, roundoff(dtype) + kSoftmaxEpsilons * epsilon(dtype));
  const Real tiny = std::max(ulp(0, dtype), 4 * smallest_normal(compute_dtype(dtype)));
  return iv::has_numbers(p) ? iv::either_zero({std::max<Real>(p.lo - tiny, 0), p.hi + tiny, p.nan})
                            : p;
}

// The gradients are y * (g - sum(g * y)), and for the logarithm g - exp(y) * sum(g).
Numbers softmax_row(Numerics& d, const Numbers& row, const SoftmaxOptions& options) {
  const DType dtype = options.dtype;
  const LogSum sum = log_sum_of(row, dtype, options.score_error);
  const bool is_zero = sum.is_masked() && options.is_safe;
  const Interval total = sum.is_masked()           ? iv::only_nan()
                         : options.takes_logarithm ? sum.total_in_steps()
                                                   : sum.total();
  const Real slack = 2 * roundoff(dtype) + 4 * epsilon(dtype);
  Numbers out(row.size());
  std::vector<Tape::Edge> shares;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Interval logarithm =
        is_zero ? iv::point(-kInfinity) : iv::sub(sum.exponent(row[i].value), total);
    const Interval saved =
        options.takes_logarithm ? iv::maybe_rounded(logarithm, dtype) : logarithm;
    out[i].value = options.takes_logarithm ? logarithm : probability(logarithm, dtype);
    shares.push_back({row[i].node, with_relative_error(probability(saved, dtype), slack)});
  }
  const Tape::Node hub = d.node(compute_dtype(dtype), shares);
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Interval own =
        options.takes_logarithm ? with_relative_error(iv::point(1), slack) : shares[i].slope;
    out[i].node = d.node(compute_dtype(dtype), {{row[i].node, own}, {hub, iv::neg(own)}});
  }
  return out;
}

Operand softmax_op(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const DType dtype = d.result().dtype;
  if (!is_arithmetic_float(dtype)) throw NotCovered{};
  const Operand x = cast_to(d, args.floats("self"), dtype);
  const std::string_view name = base_name(op.schema);
  return softmax_of(
      d, x, args.dims("dim", x),
      {dtype, name.ends_with("log_softmax"), name == "_safe_softmax", d.product_error(x)});
}

Interval share_of(const Interval& x, const Interval& total, DType dtype) {
  const Approximate saved = ap::step(total, dtype);
  return with_relative_error(ap::exp(Approximate{x, dtype} - saved).range, roundoff(dtype));
}

Operand log_sum_exp(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand x = args.floats("self");
  const Operand totals = over_rows(d, x, args.dims("dim", x), x.dtype, [&](const Numbers& row) {
    const Interval total = log_sum_of(row, x.dtype).total_in_steps();
    std::vector<Tape::Edge> edges;
    for (const Number& term : row)
      edges.push_back({term.node, share_of(term.value, total, x.dtype)});
    return Numbers{{total, d.node(compute_dtype(x.dtype), std::move(edges))}};
  });
  return reshaped(d, totals, d.result().shape);
}

// Each step of the scan may round. Its backward pass is another such scan, on logarithms.
Operand log_cumulative_sum_exp(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand x = args.floats("self");
  const Shape dims = args.dims("dim", x);
  if (!dims.empty() && numel(x.shape) * x.shape[dims[0]] > kMostEnvelopeTerms) throw NotCovered{};
  return over_rows(d, x, dims, x.dtype, [&](const Numbers& row) {
    LogSum sum(x.dtype, 0);
    Numbers out;
    Real drift = 0;
    const Real size =
        are_finite(row) ? largest_magnitude(row) + std::log(row.size() + 1) : kInfinity;
    const Real backward_error =
        2 * static_cast<Real>(row.size() + 2) * ulp(std::min(size + 8, highest(x.dtype)), x.dtype);
    for (const Number& term : row) {
      sum.add(term.value);
      if (iv::is_finite(sum.total())) drift += ulp(iv::magnitude(sum.total()) + 1, x.dtype);
      const Interval total = iv::with_absolute_error(sum.total(), drift);
      std::vector<Tape::Edge> edges;
      for (const Number& earlier : std::span(row).first(out.size() + 1)) {
        const Interval share = share_of(earlier.value, total, x.dtype);
        edges.push_back({earlier.node, with_relative_error(share, backward_error)});
      }
      out.push_back({total, d.node(compute_dtype(x.dtype), std::move(edges))});
    }
    return out;
  });
}

// Some rows are masked in part or whole, as attention's are.
Operand draw_scores(Draw& draw) {
  if (draw.chance(0.8)) return draw_rows(draw);
  const DType dtype = draw.dtype(is_arithmetic_float);
  const Shape shape{draw.between(2, 5), draw.one_of<std::int64_t>({2, 7, 16, 33})};
  const Real masked = draw.one_of({-kInfinity, -kInfinity, lowest(dtype), -1e4L});
  const std::int64_t whole_row = draw.between(0, 2 * shape[0]);
  const Real offset = draw.one_of({0.0L, 0.0L, 100.0L, -100.0L});
  return draw.filled(dtype, shape, [&](std::int64_t index) {
    const bool is_masked = index / shape[1] == whole_row || draw.chance(0.3);
    return is_masked ? masked : offset + static_cast<Real>(draw.between(-8, 8)) / 2;
  });
}

Args propose_softmax(Draw& draw) {
  const Operand x = draw_scores(draw);
  return {x, draw_row_dim(draw, x),
          draw.chance(0.2) ? Arg{draw.dtype(is_arithmetic_float)} : Arg{}};
}

}  // namespace

Operand softmax_of(Numerics& d, const Operand& x, const Shape& dims,
                   const SoftmaxOptions& options) {
  return over_rows(d, x, dims, x.dtype,
                   [&](const Numbers& row) { return softmax_row(d, row, options); });
}

std::vector<OpInfo> softmax_ops() {
  constexpr const char* parameters = "Tensor self, Dim dim, ScalarType? dtype=None";
  return in_family(Family::softmax, {{.schema = "aten::softmax.int",
                                      .parameters = parameters,
                                      .weight = 3,
                                      .envelope = softmax_op,
                                      .propose = propose_softmax},
                                     {.schema = "aten::log_softmax.int",
                                      .parameters = parameters,
                                      .weight = 2,
                                      .envelope = softmax_op,
                                      .propose = propose_softmax},
                                     {.schema = "aten::_safe_softmax",
                                      .parameters = parameters,
                                      .python = "torch.ops.aten._safe_softmax(...)",
                                      .role = "softmax",
                                      .weight = 0.4,
                                      .needs = "safe_softmax",
                                      .envelope = softmax_op,
                                      .propose = propose_softmax},
                                     {.schema = "aten::logsumexp",
                                      .parameters = "Tensor self, Dim[1] dim, bool keepdim=False",
                                      .envelope = log_sum_exp,
                                      .propose =
                                          [](Draw& draw) {
                                            const Operand x = draw_scores(draw);
                                            return Args{x, draw_dims(draw, x), draw.chance(0.3)};
                                          }},
                                     {.schema = "aten::logcumsumexp",
                                      .parameters = "Tensor self, Dim dim",
                                      .weight = 0.6,
                                      .envelope = log_cumulative_sum_exp,
                                      .propose = [](Draw& draw) {
                                        const Operand x = draw.tensor(is_arithmetic_float);
                                        return Args{x, draw_row_dim(draw, x)};
                                      }}});
}

}  // namespace viewfuzz
