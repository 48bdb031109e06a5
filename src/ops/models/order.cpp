// Sorting, order statistics, running extremes and search. Which of two equal elements comes first
// is promised only by a stable sort.
#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "ops/models/common.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// Elements that rounding could put in any order among themselves.
struct Cluster {
  std::vector<std::size_t> members;  // equal ones in their own order
  Interval values;
  bool is_tie = true;  // all are exactly equal
};

// The cluster that holds each place of the sorted row. NaN is the greatest.
class Ranking {
 public:
  Ranking(const Numbers& row, DType dtype, bool descends) : row_(row), dtype_(dtype) {
    std::vector<Interval> keys;
    for (const Number& x : row) keys.push_back(key_of(x.value, descends));
    std::vector<std::size_t> order(row.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return keys[i].lo; });
    Real reach = 0;
    for (const std::size_t i : order) {
      if (clusters_.empty() || keys[i].lo > reach) {
        clusters_.push_back({{}, row[i].value});
        reach = keys[i].hi;
      }
      Cluster& cluster = clusters_.back();
      cluster.is_tie = cluster.is_tie && keys[i].lo == keys[i].hi && keys[i].hi == reach;
      reach = std::max(reach, keys[i].hi);
      cluster.values = iv::hull(cluster.values, row[i].value);
      places_.emplace_back(clusters_.size() - 1, cluster.members.size());
      cluster.members.push_back(i);
    }
  }

  Number at(Numerics& d, std::size_t place, bool gives_index, bool is_stable) const {
    const auto [number, within] = places_.at(place);
    const Cluster& cluster = clusters_[number];
    const bool is_sure = cluster.members.size() == 1 || (is_stable && cluster.is_tie);
    const std::size_t chosen = cluster.members[within];
    if (gives_index) return {is_sure ? iv::point(static_cast<Real>(chosen)) : iv::anything()};
    if (!is_float(dtype_)) return {cluster.values};
    if (is_sure) return {cluster.values, row_[chosen].node};
    std::vector<Tape::Edge> edges;
    for (const std::size_t i : cluster.members) {
      if (row_[i].node != Tape::kConstant) edges.push_back({row_[i].node, iv::truth(true, true)});
    }
    return {cluster.values, d.node(dtype_, std::move(edges))};
  }

 private:
  // Infinities get finite keys, so that NaN's can lie beyond them.
  Interval key_of(Interval x, bool descends) const {
    constexpr Real far = std::numeric_limits<Real>::max() / 4;
    if (is_float(dtype_))
      x = iv::maybe_flushed(iv::maybe_rounded(x, dtype_), compute_dtype(dtype_));
    const Interval key{iv::has_numbers(x) ? std::clamp(x.lo, -far, far) : 2 * far,
                       x.nan ? 2 * far : std::clamp(x.hi, -far, far), false};
    return descends ? iv::neg(key) : key;
  }

  const Numbers& row_;
  DType dtype_;
  std::vector<Cluster> clusters_;
  std::vector<std::pair<std::size_t, std::size_t>> places_;  // a cluster, and a place within it
};

// For ops that give their values and then their indices, or only indices.
Operand ordered(Numerics& d, const Op& op,
                const std::function<Numbers(const Numbers&, DType, bool gives_index)>& function) {
  const Arguments args(d, op);
  const Operand x = args.tensor("self");
  const Layout result = d.result();
  if (is_storage_only(x.dtype) || numel(result.shape) == 0) throw NotCovered{};
  const bool gives_index = op.pick == 1 || base_name(op.schema) == "argsort";
  return reshaped(
      d,
      over_rows(d, x, args.dims("dim", x), result.dtype,
                [&](const Numbers& row) { return function(row, x.dtype, gives_index); }),
      result.shape);
}

Operand sorted(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  if (args.has("sorted") && !args.flag("sorted"))
    throw UndefinedBehaviour("topk gives its elements in any order unless `sorted` is set");
  return ordered(d, op, [&](const Numbers& row, DType dtype, bool gives_index) {
    const Ranking ranking(row, dtype, args.flag("descending") || args.flag("largest"));
    Numbers out(args.has("k") ? args.integer("k") : row.size());
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = ranking.at(d, i, gives_index, args.flag("stable"));
    return out;
  });
}

// Any NaN is the median.
Operand order_statistic(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  return ordered(d, op, [&](const Numbers& row, DType dtype, bool gives_index) {
    Numbers seen = row;
    const bool has_nan = std::ranges::any_of(row, [](const Number& x) { return x.value.nan; });
    for (Number& x : seen) x.value = has_nan && !args.has("k") ? iv::anything() : x.value;
    const std::size_t place = args.has("k") ? args.integer("k") - 1 : (row.size() - 1) / 2;
    return Numbers{Ranking(seen, dtype, false).at(d, place, gives_index, false)};
  });
}

Operand running_extreme(Numerics& d, const Op& op) {
  const bool is_greatest = op.schema == "aten::cummax";
  return ordered(d, op, [&](const Numbers& row, DType dtype, bool gives_index) {
    if (std::ssize(row) * std::ssize(row) > kMostEnvelopeTerms) throw NotCovered{};
    const auto key = [&](const Interval& x) {
      const Interval seen = is_float(dtype) ? iv::maybe_rounded(x, dtype) : x;
      return is_greatest ? seen : iv::neg(seen);
    };
    Interval best = row.front().value;
    std::vector<std::size_t> rivals;
    Numbers out;
    for (const Number& x : row) {
      best = is_greatest ? iv::maximum(best, x.value) : iv::minimum(best, x.value);
      rivals.push_back(out.size());
      std::erase_if(
          rivals, [&](std::size_t i) { return !best.nan && key(row[i].value).hi < key(best).lo; });
      std::vector<Tape::Edge> edges;
      edges.reserve(rivals.size());
      for (const std::size_t i : rivals)
        edges.push_back({row[i].node, iv::truth(rivals.size() > 1, true)});
      const Interval index =
          rivals.size() == 1 ? iv::point(static_cast<Real>(rivals.front())) : iv::anything();
      out.push_back(gives_index ? Number{index} : Number{best, d.node(dtype, std::move(edges))});
    }
    return out;
  });
}

// A product in any order, whose partial products may each be rounded to the dtype.
class RunningProduct {
 public:
  explicit RunningProduct(DType dtype) : dtype_(dtype) {}

  void multiply(const Interval& factor) {
    is_known_ = is_known_ && iv::is_finite(factor);
    if (!is_known_) return;
    exact_ = iv::mul(exact_, factor);
    largest_ *= std::max<Real>(iv::magnitude(factor), 1);
    smallest_ *= iv::magnitude(factor) == 0 ? 1 : std::min<Real>(iv::abs(factor).lo, 1);
    ++count_;
  }

  Interval value(Real more_roundings = 0) const {
    if (!is_known_ || largest_ > highest(dtype_) / 4 || smallest_ < 4 * smallest_normal(dtype_))
      return iv::anything();
    return iv::either_zero(
        with_relative_error(exact_, std::expm1((count_ + more_roundings) * roundoff(dtype_))));
  }

 private:
  DType dtype_;
  Interval exact_ = iv::point(1);
  Real largest_ = 1;
  Real smallest_ = 1;
  Real count_ = 0;
  bool is_known_ = true;
};

// The backward pass divides the result by each factor, or scans from both ends if one is zero.
Number product_number(Numerics& d, std::span<const Number> factors, const RunningProduct& product,
                      DType dtype) {
  std::vector<Tape::Edge> edges;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    if (factors[k].node == Tape::kConstant) continue;
    RunningProduct others(dtype);
    for (std::size_t i = 0; i < factors.size(); ++i)
      others.multiply(i == k ? iv::point(1) : iv::maybe_rounded(factors[i].value, dtype));
    const bool is_known = iv::is_finite(product.value()) &&
                          (iv::is_point(factors[k].value) || !iv::touches_zero(factors[k].value));
    edges.push_back({factors[k].node, is_known ? others.value(static_cast<Real>(factors.size()) + 8)
                                               : iv::anything()});
  }
  return {product.value(), d.node(dtype, std::move(edges))};
}

Operand multiplied(Numerics& d, const Op& op) {
  constexpr std::size_t longest_with_gradient = 64;
  const Arguments args(d, op);
  const Layout result = d.result();
  if (!is_arithmetic_float(result.dtype)) throw NotCovered{};
  const Operand x = cast_to(d, args.floats("self"), result.dtype);
  const Operand out = over_rows(d, x, args.dims("dim", x), x.dtype, [&](const Numbers& row) {
    if (row.size() > longest_with_gradient && row.front().node != Tape::kConstant)
      throw NotCovered{};
    RunningProduct product(x.dtype);
    Numbers products;
    for (std::size_t count = 1; count <= row.size(); ++count) {
      product.multiply(row[count - 1].value);
      if (op.schema == "aten::cumprod" || count == row.size())
        products.push_back(product_number(d, std::span(row).first(count), product, x.dtype));
    }
    return products;
  });
  return reshaped(d, out, result.shape);
}

Operand searched(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand sequence = args.tensor(args.has("boundaries") ? "boundaries" : "sorted_sequence");
  const Operand x = args.tensor("self");
  if (sequence.dtype != x.dtype || numel(sequence.shape) == 0 ||
      numel(x.shape) * sequence.shape.back() > kMostEnvelopeTerms)
    throw NotCovered{};
  const bool is_right = args.flag("right") ||
                        (args.has("side") && argument_of(op, "side") == Arg{std::string("right")});
  const Operand in_order =
      args.has("sorter") ? d.op("aten::gather", {sequence, -1, args.tensor("sorter")}) : sequence;
  const std::vector<Interval> borders = d.values(in_order);
  const std::size_t length = sequence.shape.back();
  for (std::size_t i = 0; i < borders.size(); ++i) {
    if (borders[i].nan || (i % length > 0 && iv::less_equal(borders[i - 1], borders[i]).lo == 0))
      throw UndefinedBehaviour(cat(op.schema, " searches a sequence that may not be sorted"));
  }
  Numbers out;
  for (const Interval& value : d.values(x)) {
    const std::size_t row = rank(sequence) == 1 ? 0 : out.size() / x.shape.back();
    Interval count = iv::point(0);
    for (const Interval& border : std::span(borders).subspan(row * length, length))
      count = iv::add(count, is_right ? iv::less_equal(border, value) : iv::less(border, value));
    out.push_back({value.nan ? iv::anything() : count});
  }
  return d.tensor_of(d.result().dtype, x.shape, out);
}

bool can_be_ordered(DType dtype) { return is_real_number(dtype) && !is_storage_only(dtype); }

// Inductor sorts rows of up to 512 elements in Triton. Some have no two equal elements.
Axis draw_order_axis(Draw& draw) {
  if (draw.chance(0.6)) return draw.axis(draw.tensor(can_be_ordered, 1), 1);
  const Shape shape{draw.between(1, 3),
                    draw.one_of<std::int64_t>({2, 5, 16, 33, 100, 255, 512, 513})};
  const Shape order = draw.permutation(shape[1]);
  const DType dtype = draw.dtype([](DType one) { return can_be_ordered(one) && size_of(one) > 1; });
  const auto fill = [&](std::int64_t index) {
    const std::int64_t value = order[(index + index / shape[1]) % shape[1]] - shape[1] / 2;
    return static_cast<Real>(value);
  };
  return {draw.filled(dtype, shape, fill), draw.chance(0.5) ? 1 : -1, shape[1]};
}

Args propose_order_dim(Draw& draw) {
  const Axis axis = draw_order_axis(draw);
  return {axis.tensor, axis.dim};
}

Args propose_sort(Draw& draw) {
  const Axis axis = draw_order_axis(draw);
  return {axis.tensor, draw.chance(0.6), axis.dim, draw.chance(0.4)};
}

Args propose_product(Draw& draw, bool keeps_dims) {
  const Operand x = draw.chance(0.5)
                        ? draw.tensor(is_arithmetic_float)
                        : draw_between(draw, draw.dtype(is_arithmetic_float),
                                       {draw.between(1, 4), draw.between(2, 33)}, 0.75, 1.25);
  Args args{x, draw_row_dim(draw, x)};
  if (keeps_dims) args.emplace_back(draw.chance(0.3));
  if (draw.chance(0.2)) args.emplace_back(draw.dtype(is_arithmetic_float));
  return args;
}

// Some borders are repeated, and some values lie on them.
Operand draw_borders(Draw& draw, DType dtype, Shape shape, bool is_reversed = false) {
  shape.push_back(draw.one_of<std::int64_t>({1, 2, 5, 8, 17}));
  std::int64_t border = 0;
  return draw.filled(dtype, shape, [&](std::int64_t index) {
    const std::int64_t step = is_reversed ? -draw.between(0, 2) : draw.between(0, 2);
    border = index % shape.back() > 0 ? border + step
             : is_reversed            ? 40
             : info(dtype).is_signed  ? -5
                                      : 0;
    return static_cast<Real>(border);
  });
}

Args propose_search(Draw& draw) {
  const Operand x = draw.tensor(can_be_ordered, 1);
  const Shape rows = draw.chance(0.5) ? Shape{} : Shape(x.shape.begin(), x.shape.end() - 1);
  const bool has_sorter = draw.chance(0.2);
  const Operand sequence = draw_borders(draw, x.dtype, rows, has_sorter);
  const std::int64_t length = sequence.shape.back();
  const bool names_side = draw.chance(0.3);
  return {sequence,
          x,
          draw.chance(0.3),
          !names_side && draw.chance(0.5),
          names_side ? Arg{std::string(draw.chance(0.5) ? "left" : "right")} : Arg{},
          has_sorter ? Arg{draw.filled(DType::int64, sequence.shape,
                                       [&](std::int64_t index) {
                                         return static_cast<Real>(length - 1 - index % length);
                                       })}
                     : Arg{}};
}

}  // namespace

std::vector<OpInfo> order_ops() {
  std::vector<OpInfo> ops{
      {.schema = "aten::sort.stable",
       .parameters = "Tensor self, *, bool stable, Dim dim=-1, bool descending=False",
       .python = "torch.sort(...)[{pick}]",
       .weight = 2,
       .envelope = sorted,
       .propose = propose_sort},
      {.schema = "aten::argsort.stable",
       .parameters = "Tensor self, *, bool stable, Dim dim=-1, bool descending=False",
       .python = "torch.argsort(...)",
       .role = "sort",
       .weight = 0.5,
       .envelope = sorted,
       .propose = propose_sort},
      {.schema = "aten::topk",
       .parameters = "Tensor self, int k, Dim dim=-1, bool largest=True, bool sorted=True",
       .python = "{0}.topk(...)[{pick}]",
       .weight = 1.5,
       .envelope = sorted,
       .propose =
           [](Draw& draw) {
             const Axis axis = draw_order_axis(draw);
             return Args{axis.tensor,
                         draw.between(1, draw.chance(0.5) ? axis.size
                                                          : std::min<std::int64_t>(axis.size, 3)),
                         axis.dim, draw.chance(0.7)};
           }},
      {.schema = "aten::kthvalue",
       .parameters = "Tensor self, int k, Dim dim=-1, bool keepdim=False",
       .python = "{0}.kthvalue(...)[{pick}]",
       .weight = 0.4,
       .envelope = order_statistic,
       .propose =
           [](Draw& draw) {
             const Axis axis = draw_order_axis(draw);
             return Args{axis.tensor, draw.between(1, axis.size), axis.dim, draw.chance(0.3)};
           }},
      {.schema = "aten::median.dim",
       .parameters = "Tensor self, Dim dim, bool keepdim=False",
       .python = "{0}.median(...)[{pick}]",
       .weight = 0.4,
       .envelope = order_statistic,
       .propose = propose_order_dim},
      {.schema = "aten::cummax",
       .parameters = "Tensor self, Dim dim",
       .python = "{0}.cummax(...)[{pick}]",
       .weight = 0.6,
       .envelope = running_extreme,
       .propose = propose_order_dim},
      {.schema = "aten::cummin",
       .parameters = "Tensor self, Dim dim",
       .python = "{0}.cummin(...)[{pick}]",
       .role = "cummax",
       .weight = 0.4,
       .envelope = running_extreme,
       .propose = propose_order_dim},
      {.schema = "aten::cumprod",
       .parameters = "Tensor self, Dim dim, *, ScalarType? dtype=None",
       .weight = 0.7,
       .envelope = multiplied,
       .propose = [](Draw& draw) { return propose_product(draw, false); }},
      {.schema = "aten::prod.dim_int",
       .parameters = "Tensor self, Dim dim, bool keepdim=False, *, ScalarType? dtype=None",
       .weight = 0.7,
       .envelope = multiplied,
       .propose = [](Draw& draw) { return propose_product(draw, true); }},
      {.schema = "aten::searchsorted.Tensor",
       .parameters = "Tensor sorted_sequence, Tensor self, *, bool out_int32=False, bool "
                     "right=False, str? side=None, Tensor? sorter=None",
       .python = "torch.searchsorted(...)",
       .envelope = searched,
       .propose = propose_search},
      {.schema = "aten::bucketize.Tensor",
       .parameters = "Tensor self, Tensor boundaries, *, bool out_int32=False, bool right=False",
       .python = "torch.bucketize(...)",
       .role = "searchsorted",
       .envelope = searched,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor(can_be_ordered);
             return Args{x, draw_borders(draw, x.dtype, {}), draw.chance(0.3), draw.chance(0.5)};
           }},
  };
  return in_family(Family::order, std::move(ops));
}

}  // namespace viewfuzz
