#include "reference/rules.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// arange. Kernels count in the dtype or in a wider one, which agree while every number fits.
RuleOutcome apply_count(const Application& app) {
  const DType dtype = app.result.dtype();
  const Real limit = is_float(dtype) ? 1 / ulp(1, dtype) : highest(dtype);
  for (std::size_t position = 0; position < 3; ++position) {
    const auto* number = std::get_if<std::int64_t>(&app.op.args[position]);
    if (number == nullptr || *number > limit || *number < std::max(-limit, lowest(dtype))) {
      throw InvalidProgram(
          cat(app.op.schema, " takes whole numbers that ", name_of(dtype), " holds exactly"));
    }
  }
  for (std::size_t i = 0; i < app.result.size(); ++i) app.result.store_eager_value(i);
  return {};
}

}  // namespace

const Elements& Application::operand(std::size_t position) const {
  const auto* ref = std::get_if<Ref>(&op.args.at(position));
  if (ref == nullptr)
    throw InvalidProgram(cat(op.schema, ": argument ", position, " must be a tensor"));
  return operands.at(*ref);
}

void require_exact(const Elements& elements, std::string_view what) {
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (!iv::is_point(elements.load(i).re))
      throw UndefinedBehaviour(cat(what, " depends on rounding"));
  }
}

Interval as_operand(const Interval& x, DType dtype) {
  return iv::maybe_flushed(x, compute_dtype(dtype));
}

Interval as_result(const Interval& x, DType dtype) {
  return as_operand(iv::maybe_rounded(x, part_of(dtype)), dtype);
}

void store_integer(const Application& app, std::size_t index, const Interval& unbounded,
                   DType dtype, RuleOutcome& outcome) {
  const bool wrapped =
      info(dtype).is_signed && (unbounded.lo < lowest(dtype) || unbounded.hi > highest(dtype));
  outcome.overflowed = outcome.overflowed || wrapped;
  if (wrapped && app.strictness == Strictness::lenient) {
    app.result.store(index, kUnknown);
  } else {
    app.result.store_eager_value(index);
  }
}

void store_sum(const Application& app, std::size_t index, std::span<const Interval> terms,
               RuleOutcome& outcome) {
  const DType dtype = app.result.dtype();
  outcome.float_arithmetic = is_inexact(dtype);
  if (is_float(dtype)) {
    app.result.store(index, {as_result(iv::sum(terms, dtype), dtype), iv::point(0)});
  } else if (is_integral(dtype) && std::all_of(terms.begin(), terms.end(), iv::is_point)) {
    store_integer(app, index, iv::sum(terms, dtype), dtype, outcome);
  } else {
    app.result.store(index, kUnknown);
  }
}

RuleOutcome apply_rule(const Application& app) {
  switch (app.rule.kind) {
    case Rule::Kind::move:
      return apply_move(app);
    case Rule::Kind::scatter:
      return apply_scatter(app);
    case Rule::Kind::pointwise:
      return apply_pointwise(app);
    case Rule::Kind::reduce:
    case Rule::Kind::scan:
      return apply_fold(app);
    case Rule::Kind::product:
      return apply_product(app);
    case Rule::Kind::probed:
      return apply_probed(app);
    case Rule::Kind::count:
      return apply_count(app);
    case Rule::Kind::unwritten:
    case Rule::Kind::metadata:
      break;
  }
  return {};
}

}  // namespace viewfuzz
