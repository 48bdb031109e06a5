// Reductions and scans.
#include <algorithm>

#include "base/error.h"
#include "reference/rules.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// Beyond this many terms, folding every prefix anew takes too long.
constexpr std::size_t kLongestScan = 2048;

// The row-major indices of a tensor, reordered so that each group of `length` is folded together.
struct FoldGroups {
  std::vector<std::int64_t> indices;
  std::size_t length = 1;
  int long_dims = 0;  // reduced dims of more than one element
};

FoldGroups groups_of(const Shape& shape, const Arg& dims_arg) {
  Shape dims;
  if (const auto* list = std::get_if<Shape>(&dims_arg)) dims = *list;
  if (const auto* dim = std::get_if<std::int64_t>(&dims_arg)) dims = {*dim};
  const Layout dense = contiguous_layout(DType::int64, shape);
  Layout reordered;
  FoldGroups groups;
  for (const bool take_reduced : {false, true}) {
    for (std::int64_t dim = 0; dim < rank(dense); ++dim) {
      const bool reduced =
          dims.empty() || std::any_of(dims.begin(), dims.end(), [&](std::int64_t d) {
            return d == dim || d + rank(dense) == dim;
          });
      if (reduced != take_reduced) continue;
      reordered.shape.push_back(shape[dim]);
      reordered.strides.push_back(dense.strides[dim]);
      if (reduced) groups.length *= shape[dim];
      if (reduced && shape[dim] > 1) ++groups.long_dims;
    }
  }
  groups.indices = positions(reordered);
  return groups;
}

void record(const Application& app, std::size_t index, std::span<const std::int64_t> group,
            std::span<const Interval> terms) {
  const DType part_dtype = part_of(app.result.dtype());
  // Some derivatives cost a pass over the terms each, which is too slow for a long group.
  const bool known =
      app.rule.share != nullptr && (group.size() <= kLongestScan || app.rule.can_overflow);
  for (std::size_t part = 0; part < parts_in(app.result.dtype()); ++part) {
    std::vector<Tape::Edge> edges;
    for (std::size_t k = 0; k < group.size(); ++k) {
      edges.push_back(app.operand(0).edge(
          group[k], part, known ? app.rule.share(k, terms, part_dtype) : iv::anything()));
    }
    app.result.record(*app.tape, index, part, std::move(edges));
  }
}

}  // namespace

RuleOutcome apply_fold(const Application& app) {
  const Rule& rule = app.rule;
  const Elements& source = app.operand(0);
  const FoldGroups groups =
      groups_of(source.shape(), app.op.args.size() > 1 ? app.op.args[1] : Arg{});
  const bool locates = rule.locate != nullptr && (rule.fold == nullptr || app.op.pick == 1);
  const DType dtype = locates ? source.dtype() : app.result.dtype();
  const bool scan = rule.kind == Rule::Kind::scan;
  // 16-bit sums accumulate in float32, but eager keeps partial results in the output when it scans
  // or walks several dims.
  const DType precision =
      is_integral(dtype) || scan || groups.long_dims > 1 ? part_of(dtype) : compute_dtype(dtype);

  std::vector<Interval> re;
  std::vector<Interval> im;
  for (const std::int64_t index : groups.indices) {
    const ComplexInterval term = convert(source.load(index), source.dtype(), dtype);
    re.push_back(is_integral(dtype) ? term.re : as_operand(term.re, dtype));
    if (is_complex(dtype)) im.push_back(as_operand(term.im, dtype));
  }

  const bool all_exact = std::all_of(re.begin(), re.end(), iv::is_point);
  RuleOutcome outcome{.float_arithmetic = is_inexact(dtype) && !locates};
  for (std::size_t i = 0; i < app.result.size(); ++i) {
    const std::size_t first = scan ? i - i % groups.length : i * groups.length;
    const std::size_t count = scan ? i % groups.length + 1 : groups.length;
    const std::size_t index = scan ? groups.indices[i] : i;
    const std::span<const Interval> terms = std::span(re).subspan(first, count);
    if (app.tape != nullptr) {
      if (scan && groups.length > kLongestScan / 8)
        throw InvalidProgram("a scan that needs a gradient may be 256 long at most");
      record(app, index, std::span(groups.indices).subspan(first, count), terms);
    }
    if (locates) {
      app.result.store(index, {rule.locate(terms, precision), iv::point(0)});
    } else if ((scan && count > kLongestScan) ||
               (is_integral(dtype) && !all_exact &&
                !std::all_of(terms.begin(), terms.end(), iv::is_point))) {
      app.result.store(index, kUnknown);
    } else if (is_integral(dtype)) {
      const bool may_wrap = rule.can_overflow && info(dtype).is_signed;
      store_integer(app, index, may_wrap ? rule.fold(terms, precision) : iv::point(0), dtype,
                    outcome);
    } else {
      ComplexInterval total{as_result(rule.fold(terms, precision), dtype), iv::point(0)};
      if (is_complex(dtype)) {
        total.im = as_result(rule.fold(std::span(im).subspan(first, count), precision), dtype);
        if (!iv::is_finite(total.re) || !iv::is_finite(total.im)) total = kUnknown;
      }
      app.result.store(index, total);
    }
  }
  return outcome;
}

}  // namespace viewfuzz
