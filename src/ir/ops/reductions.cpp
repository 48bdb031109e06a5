// Reductions and scans. A compiler may combine their terms in any order.
#include <algorithm>
#include <cmath>

#include "ir/op_table.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

Interval sum_in_any_order(std::span<const Interval> terms, DType precision) {
  if (terms.empty()) return iv::point(0);
  Interval total = iv::point(0);
  Real mass = 0;
  for (const Interval& term : terms) {
    if (!iv::has_numbers(term)) return iv::only_nan();
    total = iv::add(total, term);
    mass += iv::magnitude(term);
  }
  // No partial sum is larger than the mass. For integers that only tells whether one can wrap.
  if (!iv::is_finite(total) || mass > highest(precision)) return iv::anything();
  if (!is_float(precision)) return total;

  // If every term is a multiple of the mass's last place, so is every partial sum: none rounds.
  const Real unit = ulp(mass, precision);
  const bool never_rounds = std::all_of(terms.begin(), terms.end(), [&](const Interval& term) {
    return term.lo == term.hi && std::rint(term.lo / unit) == term.lo / unit;
  });
  if (never_rounds || terms.size() <= 2) return iv::either_zero(total);

  // Each addition but the last errs by at most half a unit of a partial sum, which may itself have
  // grown by those errors. The reference rounds the last one.
  const auto additions = static_cast<Real>(terms.size() - 2);
  const Real growth = additions * ulp(1, precision) / 2;
  if (growth > 0.5L) return iv::anything();
  const Real largest = mass / (1 - growth);
  if (largest > highest(precision)) return iv::anything();
  const Real flushed = smallest_normal(compute_dtype(precision));
  return iv::with_absolute_error(total, additions * (ulp(largest, precision) / 2 + flushed));
}

Interval mean(std::span<const Interval> terms, DType precision) {
  if (terms.empty()) return iv::only_nan();
  const Interval total = iv::maybe_rounded(sum_in_any_order(terms, precision), precision);
  return iv::div(total, iv::point(static_cast<Real>(terms.size())), compute_dtype(precision));
}

template <Interval (*Combine)(const Interval&, const Interval&)>
Interval extreme(std::span<const Interval> terms, DType /*precision*/) {
  Interval out = terms.front();
  for (const Interval& term : terms.subspan(1)) out = Combine(out, term);
  return out;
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
    args.emplace_back(draw.dtype(is_float(x.dtype) ? is_float : is_real_number));
  }
  return args;
}

Args propose_real_dims(Draw& draw) { return propose_dims(draw, draw.tensor(is_real)); }

Args propose_real_dim(Draw& draw) {
  const Operand x = draw.tensor(is_real);
  return {x, draw.dim(x)};
}

// An op with integer results only needs no fold.
Rule reduce(Fold fold = nullptr) { return {.kind = Rule::Kind::reduce, .fold = fold}; }

}  // namespace

std::vector<OpInfo> reduction_ops() {
  return {
      {.schema = "aten::sum.dim_IntList",
       .python = "{0}.sum({1}{keepdim=2}{dtype=3})",
       .weight = 4,
       .rule = {.kind = Rule::Kind::reduce, .fold = sum_in_any_order, .can_overflow = true},
       .propose = propose_sum},
      {.schema = "aten::mean.dim",
       .python = "{0}.mean({1}{keepdim=2})",
       .weight = 0.6,
       .rule = reduce(mean),
       .propose = [](Draw& draw) { return propose_dims(draw, draw.tensor(is_float)); }},
      {.schema = "aten::amax",
       .python = "{0}.amax({1}{keepdim=2})",
       .rule = reduce(extreme<iv::maximum>),
       .propose = propose_real_dims},
      {.schema = "aten::amin",
       .python = "{0}.amin({1}{keepdim=2})",
       .weight = 0.6,
       .rule = reduce(extreme<iv::minimum>),
       .propose = propose_real_dims},
      {.schema = "aten::any.dim",
       .python = "{0}.any({1})",
       .weight = 0.4,
       .rule = reduce(),
       .propose = propose_real_dim},
      {.schema = "aten::all.dim",
       .python = "{0}.all({1})",
       .weight = 0.3,
       .rule = reduce(),
       .propose = propose_real_dim},
      {.schema = "aten::cumsum",
       .python = "{0}.cumsum({1})",
       .weight = 0.8,
       .rule = {.kind = Rule::Kind::scan, .fold = sum_in_any_order, .can_overflow = true},
       .propose = propose_real_dim},
  };
}

}  // namespace viewfuzz
