#include "reference/rules.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "ir/error.h"
#include "ir/op_table.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// Beyond this many terms, folding every prefix anew takes too long.
constexpr std::size_t kLongestScan = 2048;

const ComplexInterval kUnknown{};

// Moves. The op is run again on tensors of element ids, and the ids in its result say where each
// element came from. Id 0 is the zero that ops like zeros_like make up.

struct Source {
  std::int64_t first_id = 0;
  const Elements* elements = nullptr;
  Arg scalar = std::int64_t{0};
};

RuleOutcome apply_move(const Application& app) {
  std::vector<Source> sources{{}};
  std::vector<aten::Tensor> id_tensors;
  std::int64_t next_id = 1;
  Op traced = app.op;
  for (Ref* use : uses(traced)) {
    const Elements& elements = app.operands.at(*use);
    std::vector<std::int64_t> ids(elements.size());
    std::iota(ids.begin(), ids.end(), next_id);
    sources.push_back({next_id, &elements});
    next_id += std::ssize(ids);
    *use = input_ref(id_tensors.size());
    id_tensors.push_back(aten::from_bytes(
        DType::int64, elements.shape(),
        {reinterpret_cast<const std::uint8_t*>(ids.data()), ids.size() * sizeof(std::int64_t)}));
  }
  for (std::size_t i = 0; i < traced.args.size(); ++i) {
    Arg& arg = traced.args[i];
    if (std::holds_alternative<DType>(arg)) arg = DType::int64;
    if (!aten::takes_value_at(traced, i) || std::holds_alternative<Ref>(arg)) continue;
    sources.push_back({next_id, nullptr, arg});
    arg = next_id++;
  }

  const aten::Tensor ids = aten::call(
                               traced, [&](Ref ref) -> auto& { return id_tensors[ref.index]; })
                               .at(app.op.pick);
  const std::vector<std::int64_t> places = positions(ids.layout);
  for (std::size_t i = 0; i < app.result.size(); ++i) {
    const auto id =
        static_cast<std::int64_t>(bits_at(ids.storage.data(), places.at(i), DType::int64));
    const Source& source = *std::find_if(sources.rbegin(), sources.rend(),
                                         [&](const Source& s) { return s.first_id <= id; });
    if (source.elements != nullptr) {
      app.result.assign(i, *source.elements, id - source.first_id);
    } else {
      app.result.store(i, scalar_operand(source.scalar, app.result.dtype()));
    }
  }
  return {};
}

// Arithmetic.

Interval flushed(const Interval& x, DType dtype) {
  return iv::maybe_flushed(x, compute_dtype(dtype));
}

Interval finished(const Interval& x, DType dtype) {
  return flushed(iv::maybe_rounded(x, part_of(dtype)), dtype);
}

// Stores LibTorch's integer result, given the result that unbounded integers would have.
void store_integer(const Application& app, std::size_t index, const Interval& unbounded,
                   DType dtype, RuleOutcome& outcome) {
  const bool wrapped =
      info(dtype).is_signed && (unbounded.lo < lowest(dtype) || unbounded.hi > highest(dtype));
  outcome.overflowed = outcome.overflowed || wrapped;
  if (wrapped && app.strictness == Strictness::lenient) {
    app.result.store(index, kUnknown);
  } else {
    app.result.store_concrete(index);
  }
}

// One tensor or number of a pointwise op, broadcast to the result and converted.
class PointwiseOperand {
 public:
  PointwiseOperand(const Application& app, const Arg& arg, DType common) : common_(common) {
    if (const auto* ref = std::get_if<Ref>(&arg)) {
      elements_ = &app.operands.at(*ref);
      indices_ = broadcast_indices(elements_->shape(), app.result.shape());
    } else {
      scalar_ = scalar_operand(arg, common);
    }
  }

  ComplexInterval at(std::size_t index) const {
    if (elements_ == nullptr) return scalar_;
    return convert(elements_->load(indices_[index]), elements_->dtype(), common_);
  }

  // An integer op that changes nothing, like `* 1`, may be dropped. Then the bytes that went in
  // come out, along with any unrounded float that they stand for.
  bool pass_through(Elements& result, std::size_t index) const {
    if (elements_ == nullptr || elements_->dtype() != result.dtype()) return false;
    const Interval before = elements_->load(indices_[index]).re;
    if (!iv::is_point(before) || !iv::is_point(result.load(index).re) ||
        before.lo != result.load(index).re.lo)
      return false;
    result.assign(index, *elements_, indices_[index]);
    return true;
  }

 private:
  DType common_;
  const Elements* elements_ = nullptr;
  std::vector<std::int64_t> indices_;
  ComplexInterval scalar_;
};

ComplexInterval evaluate_complex(const Rule& rule, const std::vector<PointwiseOperand>& operands,
                                 std::size_t index, DType common) {
  if (rule.complex == nullptr) return kUnknown;
  ComplexOperands z{.precision = compute_dtype(common)};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const auto [re, im] = operands[k].at(index);
    // Kernels disagree on which part a NaN or an infinity spoils.
    if (!iv::is_finite(re) || !iv::is_finite(im)) return kUnknown;
    z.elements.at(k) = {flushed(re, common), flushed(im, common)};
  }
  const ComplexInterval exact = rule.complex(z);
  // Eager scales the second operand of an addition by 1 + 0j, which disturbs the signs of zeros.
  const ComplexInterval out{iv::either_zero(finished(exact.re, common)),
                            iv::either_zero(finished(exact.im, common))};
  return iv::is_finite(out.re) && iv::is_finite(out.im) ? out : kUnknown;
}

RuleOutcome apply_pointwise(const Application& app, const Rule& rule) {
  const DType produced = app.result.dtype();
  DType common = aten::promoted_dtype(app.op, app.tensors);
  if (info(produced).category > info(common).category) common = produced;

  std::vector<PointwiseOperand> operands;
  for (const Arg& arg : app.op.args) operands.emplace_back(app, arg, common);
  RuleOutcome outcome{.float_arithmetic = is_inexact(common)};
  for (std::size_t i = 0; i < app.result.size(); ++i) {
    if (is_complex(common)) {
      app.result.store(i, convert(evaluate_complex(rule, operands, i, common), common, produced));
      continue;
    }
    RealOperands x{.precision = compute_dtype(common)};
    bool exact = true;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Interval operand = operands[k].at(i).re;
      exact = exact && iv::is_point(operand);
      x.elements.at(k) = is_float(common) ? flushed(operand, common) : operand;
    }
    if (is_float(common) && rule.formula != nullptr) {
      app.result.store(
          i, convert({finished(rule.formula(x), common), iv::point(0)}, common, produced));
    } else if (is_integral(common) && exact) {
      store_integer(app, i, rule.can_overflow ? rule.formula(x) : iv::point(0), common, outcome);
      for (const PointwiseOperand& operand : operands) {
        if (operand.pass_through(app.result, i)) break;
      }
    } else {
      app.result.store(i, kUnknown);
    }
  }
  return outcome;
}

// Reductions.

// The row-major indices of a tensor, reordered so that each run of `length` is folded together.
struct Runs {
  std::vector<std::int64_t> indices;
  std::size_t length = 1;
  int long_dims = 0;  // reduced dims of more than one element
};

Runs runs_of(const Shape& shape, const Arg& dims_arg) {
  Shape dims;
  if (const auto* list = std::get_if<Shape>(&dims_arg)) dims = *list;
  if (const auto* dim = std::get_if<std::int64_t>(&dims_arg)) dims = {*dim};
  const Layout dense = contiguous_layout(DType::int64, shape);
  Layout reordered;
  Runs runs;
  for (const bool take_reduced : {false, true}) {
    for (std::int64_t dim = 0; dim < rank(dense); ++dim) {
      const bool reduced =
          dims.empty() || std::any_of(dims.begin(), dims.end(), [&](std::int64_t d) {
            return d == dim || d + rank(dense) == dim;
          });
      if (reduced != take_reduced) continue;
      reordered.shape.push_back(shape[dim]);
      reordered.strides.push_back(dense.strides[dim]);
      if (reduced) runs.length *= shape[dim];
      if (reduced && shape[dim] > 1) ++runs.long_dims;
    }
  }
  runs.indices = positions(reordered);
  return runs;
}

RuleOutcome apply_fold(const Application& app, const Rule& rule) {
  const Elements& source = app.operands.at(std::get<Ref>(app.op.args[0]));
  const Runs runs = runs_of(source.shape(), app.op.args[1]);
  const DType dtype = app.result.dtype();
  const bool scan = rule.kind == Rule::Kind::scan;
  // 16-bit sums accumulate in float32, but eager keeps partial results in the output when it scans
  // or walks several dims.
  const DType precision =
      is_integral(dtype) || scan || runs.long_dims > 1 ? part_of(dtype) : compute_dtype(dtype);

  std::vector<Interval> re;
  std::vector<Interval> im;
  for (const std::int64_t index : runs.indices) {
    const ComplexInterval term = convert(source.load(index), source.dtype(), dtype);
    re.push_back(is_integral(dtype) ? term.re : flushed(term.re, dtype));
    if (is_complex(dtype)) im.push_back(flushed(term.im, dtype));
  }

  RuleOutcome outcome{.float_arithmetic = is_inexact(dtype)};
  for (std::size_t i = 0; i < app.result.size(); ++i) {
    const std::size_t first = scan ? i - i % runs.length : i * runs.length;
    const std::size_t count = scan ? i % runs.length + 1 : runs.length;
    const std::size_t index = scan ? runs.indices[i] : i;
    const std::span<const Interval> terms = std::span(re).subspan(first, count);
    if ((scan && count > kLongestScan) ||
        (is_integral(dtype) && !std::all_of(terms.begin(), terms.end(), iv::is_point))) {
      app.result.store(index, kUnknown);
    } else if (is_integral(dtype)) {
      store_integer(app, index, rule.can_overflow ? rule.fold(terms, precision) : iv::point(0),
                    dtype, outcome);
    } else {
      ComplexInterval total{finished(rule.fold(terms, precision), dtype), iv::point(0)};
      if (is_complex(dtype)) {
        total.im = finished(rule.fold(std::span(im).subspan(first, count), precision), dtype);
        if (!iv::is_finite(total.re) || !iv::is_finite(total.im)) total = kUnknown;
      }
      app.result.store(index, total);
    }
  }
  return outcome;
}

}  // namespace

RuleOutcome apply_rule(const Application& application) {
  const Rule& rule = op_info(application.op).rule;
  if (rule.kind == Rule::Kind::move) return apply_move(application);
  if (rule.kind == Rule::Kind::pointwise) return apply_pointwise(application, rule);
  return apply_fold(application, rule);
}

}  // namespace viewfuzz
