// Reductions and scans. A compiler may combine their terms in any order.
#include <algorithm>
#include <cmath>

#include "ops/op_table.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

Interval mean(std::span<const Interval> terms, DType precision) {
  if (terms.empty()) return iv::only_nan();
  const Interval total = iv::maybe_rounded(iv::sum(terms, precision), precision);
  return iv::div(total, iv::point(static_cast<Real>(terms.size())), compute_dtype(precision));
}

template <Interval (*Combine)(const Interval&, const Interval&)>
Interval extreme(std::span<const Interval> terms, DType /*precision*/) {
  Interval out = terms.front();
  for (const Interval& term : terms.subspan(1)) out = Combine(out, term);
  return out;
}

// The index of the first greatest term, if no rounding can make it another.
template <bool Greatest>
Interval index_of_extreme(std::span<const Interval> terms, DType /*precision*/) {
  const auto term = [&](std::size_t i) { return Greatest ? terms[i] : iv::neg(terms[i]); };
  std::size_t best = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i].nan) return iv::anything();
    if (term(i).lo > term(best).lo) best = i;
  }
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i < best ? term(i).hi >= term(best).lo : i > best && term(i).hi > term(best).lo)
      return iv::anything();
  }
  return iv::point(static_cast<Real>(best));
}

Interval sum_derivative(std::size_t /*k*/, std::span<const Interval> /*terms*/, DType /*dtype*/) {
  return iv::point(1);
}

Interval mean_derivative(std::size_t /*k*/, std::span<const Interval> terms, DType dtype) {
  const Interval share = iv::div(iv::point(1), iv::point(static_cast<Real>(terms.size())), dtype);
  return iv::is_point(share) ? share : iv::with_error(share, 3, dtype);
}

// The backward pass compares each term with the result, so the gradient is known only if all terms
// are exact. On a tie, amax splits the gradient and max.dim does not.
template <Interval (*Combine)(const Interval&, const Interval&)>
Interval extreme_derivative(std::size_t k, std::span<const Interval> terms, DType dtype) {
  const Interval best = extreme<Combine>(terms, dtype);
  if (!std::all_of(terms.begin(), terms.end(), iv::is_point)) return iv::anything();
  const auto wins = [&](const Interval& term) { return term.lo == best.lo; };
  if (!wins(terms[k])) return iv::point(0);
  return iv::truth(std::count_if(terms.begin(), terms.end(), wins) > 1, true);
}

Args propose_dims(Draw& draw, const Operand& x) {
  Shape dims = draw.permutation(std::max<std::int64_t>(rank(x), 1));
  dims.resize(draw.chance(0.7) ? 1 : draw.between(1, std::ssize(dims)));
  std::sort(dims.begin(), dims.end());
  Args args{x, dims};
  if (draw.chance(0.3)) args.emplace_back(true);
  return args;
}

Args propose_sum(Draw& draw) {
  const Operand x = draw.tensor();
  Args args = propose_dims(draw, x);
  if (is_real(x.dtype) && draw.chance(0.2)) {
    args.resize(3, false);
    args.emplace_back(draw.chance(0.1) ? DType::boolean
                                       : draw.dtype(is_float(x.dtype) ? is_float : is_real_number));
  }
  return args;
}

Args propose_real_dims(Draw& draw) { return propose_dims(draw, draw.tensor(is_real)); }

Args propose_real_dim(Draw& draw) {
  const Operand x = draw.tensor(is_real);
  return {x, draw.dim(x)};
}

Args propose_dim_or_none(Draw& draw) {
  Args args = propose_real_dim(draw);
  if (draw.chance(0.2)) args.back() = None{};
  return args;
}

Args propose_scan(Draw& draw) {
  Args args = propose_real_dim(draw);
  if (draw.chance(0.25)) args.emplace_back(draw.dtype(is_real_number));
  return args;
}

Args propose_total(Draw& draw) {
  Args args{draw.tensor(is_real)};
  if (draw.chance(0.2)) args.emplace_back(draw.dtype(is_real));
  return args;
}

// An op with integer results only needs no fold.
Rule reduction_by(Fold fold = nullptr, Share share = nullptr, Fold locate = nullptr) {
  return {.kind = Rule::Kind::reduce, .fold = fold, .locate = locate, .share = share};
}

Rule summing_rule(Rule::Kind kind) {
  return {.kind = kind, .fold = iv::sum, .share = sum_derivative, .can_overflow = true};
}

}  // namespace

std::vector<OpInfo> reduction_ops() {
  return {
      {.schema = "aten::sum.dim_IntList",
       .parameters = "Tensor self, Dim[1]? dim, bool keepdim=False, *, ScalarType? dtype=None",
       .weight = 4,
       .rule = summing_rule(Rule::Kind::reduce),
       .propose = propose_sum},
      {.schema = "aten::sum",
       .parameters = "Tensor self, *, ScalarType? dtype=None",
       .python = "torch.sum(...)",
       .weight = 0.7,
       .rule = summing_rule(Rule::Kind::reduce),
       .propose = propose_total},
      {.schema = "aten::argmax",
       .parameters = "Tensor self, Dim? dim, bool keepdim=False",
       .weight = 0.5,
       .rule = reduction_by(nullptr, nullptr, index_of_extreme<true>),
       .propose = propose_dim_or_none},
      {.schema = "aten::argmin",
       .parameters = "Tensor self, Dim? dim, bool keepdim=False",
       .role = "argmax",
       .weight = 0.2,
       .rule = reduction_by(nullptr, nullptr, index_of_extreme<false>),
       .propose = propose_dim_or_none},
      {.schema = "aten::max.dim",
       .parameters = "Tensor self, Dim dim, bool keepdim=False",
       .python = "{0}.max(...)[{pick}]",
       .role = "argmax",
       .weight = 0.5,
       .rule = reduction_by(extreme<iv::maximum>, extreme_derivative<iv::maximum>,
                            index_of_extreme<true>),
       .propose = propose_real_dim},
      {.schema = "aten::min.dim",
       .parameters = "Tensor self, Dim dim, bool keepdim=False",
       .python = "{0}.min(...)[{pick}]",
       .role = "argmax",
       .weight = 0.25,
       .rule = reduction_by(extreme<iv::minimum>, extreme_derivative<iv::minimum>,
                            index_of_extreme<false>),
       .propose = propose_real_dim},
      {.schema = "aten::mean.dim",
       .parameters = "Tensor self, Dim[1]? dim, bool keepdim=False, *, ScalarType? dtype=None",
       .weight = 0.6,
       .rule = reduction_by(mean, mean_derivative),
       .propose = [](Draw& draw) { return propose_dims(draw, draw.tensor(is_float)); }},
      {.schema = "aten::amax",
       .parameters = "Tensor self, Dim[1] dim, bool keepdim=False",
       .rule = reduction_by(extreme<iv::maximum>, extreme_derivative<iv::maximum>),
       .propose = propose_real_dims},
      {.schema = "aten::amin",
       .parameters = "Tensor self, Dim[1] dim, bool keepdim=False",
       .weight = 0.6,
       .rule = reduction_by(extreme<iv::minimum>, extreme_derivative<iv::minimum>),
       .propose = propose_real_dims},
      {.schema = "aten::any.dim",
       .parameters = "Tensor self, Dim dim, bool keepdim=False",
       .weight = 0.4,
       .rule = reduction_by(),
       .propose = propose_real_dim},
      {.schema = "aten::all.dim",
       .parameters = "Tensor self, Dim dim, bool keepdim=False",
       .weight = 0.3,
       .rule = reduction_by(),
       .propose = propose_real_dim},
      {.schema = "aten::cumsum",
       .parameters = "Tensor self, Dim dim, *, ScalarType? dtype=None",
       .weight = 0.8,
       .rule = summing_rule(Rule::Kind::scan),
       .propose = propose_scan},
  };
}

}  // namespace viewfuzz
