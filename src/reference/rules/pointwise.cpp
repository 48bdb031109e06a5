// Pointwise ops: a formula over intervals for floats, and LibTorch's own result for integers.
#include <algorithm>

#include "base/error.h"
#include "reference/rules.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// One tensor or number of a pointwise op, broadcast to the result and converted.
class PointwiseOperand {
 public:
  PointwiseOperand(const Application& app, const Arg& arg, DType common) : common_(common) {
    if (const auto* ref = std::get_if<Ref>(&arg)) {
      elements_ = &app.operands.at(*ref);
      indices_ = broadcast_indices(elements_->shape(), app.result.shape());
    } else if (arg == Arg{}) {
      is_given_ = false;
    } else {
      scalar_ = scalar_operand(arg, common);
    }
  }

  bool is_given() const { return is_given_; }

  ComplexInterval at(std::size_t index) const {
    if (elements_ == nullptr) return scalar_;
    return convert(elements_->load(indices_[index]), elements_->dtype(), common_);
  }

  Tape::Edge edge(std::size_t index, std::size_t part, const Interval& slope) const {
    return elements_ == nullptr ? Tape::Edge{} : elements_->edge(indices_[index], part, slope);
  }

  // An integer op that changes nothing, like `* 1`, may be dropped. Then the bytes that went in
  // come out, along with the interval of any float that was bitcast to them.
  bool copy_if_unchanged(Elements& result, std::size_t index) const {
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
  ComplexInterval scalar_{iv::point(0), iv::point(0)};
  bool is_given_ = true;
};

ComplexInterval evaluate_complex(const Rule& rule, const std::vector<PointwiseOperand>& operands,
                                 std::size_t index, DType common) {
  if (rule.complex == nullptr) return kUnknown;
  ComplexOperands z{.precision = compute_dtype(common)};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const auto [re, im] = operands[k].at(index);
    // Kernels disagree on which part a NaN or an infinity reaches.
    if (!iv::is_finite(re) || !iv::is_finite(im)) return kUnknown;
    z.elements.at(k) = {as_operand(re, common), as_operand(im, common)};
  }
  const ComplexInterval exact = rule.complex(z);
  // Eager scales the second operand of an addition by 1 + 0j, which disturbs the signs of zeros.
  const ComplexInterval out{iv::either_zero(as_result(exact.re, common)),
                            iv::either_zero(as_result(exact.im, common))};
  return iv::is_finite(out.re) && iv::is_finite(out.im) ? out : kUnknown;
}

// A compiler may fuse a matrix product and an addition into addmm, which sums in another order.
Interval with_product_error(const Interval& sum, const Accumulation& product, DType dtype) {
  if (product.terms == 0 || !iv::is_finite(sum)) return sum;
  const Real unit = ulp(iv::magnitude(sum) + 2 * product.mass, dtype);
  if (sum.lo == sum.hi && std::min(last_set_bit(sum.lo), product.grid) >= unit)
    return iv::either_zero(sum);
  return iv::with_absolute_error(sum, (product.terms + 1) * unit);
}

// Adds the result to the tape. A real derivative is a complex one with no imaginary part.
void record(const Application& app, const std::vector<PointwiseOperand>& operands,
            std::size_t index, const RealOperands& x) {
  const DType common = x.dtype;
  ComplexOperands z{.precision = x.precision,
                    .dtype = common,
                    .narrowest = x.narrowest,
                    .mode = x.mode,
                    .given = x.given};
  bool known = app.rule.slope != nullptr;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const auto [re, im] = operands[k].at(index);
    z.elements.at(k) = {as_operand(re, common), as_operand(im, common)};
    known = known && iv::is_finite(re) && iv::is_finite(im);
  }
  for (std::size_t part = 0; part < parts_in(app.result.dtype()); ++part) {
    std::vector<Tape::Edge> edges;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const ComplexInterval slope = known ? app.rule.slope(k, z) : kUnknown;
      edges.push_back(operands[k].edge(index, 0, part == 0 ? slope.re : slope.im));
      edges.push_back(operands[k].edge(index, 1, part == 0 ? iv::neg(slope.im) : slope.re));
    }
    app.result.record(*app.tape, index, part, std::move(edges));
  }
}

}  // namespace

RuleOutcome apply_pointwise(const Application& app) {
  const Rule& rule = app.rule;
  const DType produced = app.result.dtype();
  DType common = aten::promoted_dtype(app.op, app.tensors);
  if (info(produced).category > info(common).category) common = produced;

  std::vector<PointwiseOperand> operands;
  RealOperands x{.precision = compute_dtype(common), .dtype = common};
  x.narrowest = part_of(common);
  for (const auto& [ref, elements] : app.operands) {
    if (is_arithmetic_float(elements.dtype()) &&
        info(elements.dtype()).precision < info(x.narrowest).precision)
      x.narrowest = elements.dtype();
  }
  for (const Parameter& parameter : op_info(app.op).parameters) {
    const Arg& arg = argument_of(app.op, parameter.name);
    if (parameter.type != ArgType::text) {
      const PointwiseOperand& operand = operands.emplace_back(app, arg, common);
      x.given[operands.size() - 1] = operand.is_given();
    } else if (const auto* text = std::get_if<std::string>(&arg)) {
      x.mode = *text;
    }
  }
  const bool adds = role_of(app.op) == "add" || role_of(app.op) == "sub";
  // A no-op may be dropped, and leave the product next to a later addition.
  RuleOutcome outcome{.float_arithmetic = is_inexact(common), .accumulation = app.accumulation};
  for (std::size_t i = 0; i < app.result.size(); ++i) {
    if (app.tape != nullptr) record(app, operands, i, x);
    if (is_complex(common)) {
      app.result.store(i, convert(evaluate_complex(rule, operands, i, common), common, produced));
      continue;
    }
    bool exact = true;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Interval operand = operands[k].at(i).re;
      exact = exact && iv::is_point(operand);
      x.elements.at(k) = is_float(common) ? as_operand(operand, common) : operand;
      if (is_float(common) && app.strictness == Strictness::lenient)
        x.elements.at(k) = iv::either_zero(x[k]);
    }
    if (is_float(common) && rule.formula != nullptr) {
      const Interval value =
          adds ? with_product_error(rule.formula(x), app.accumulation, common) : rule.formula(x);
      app.result.store(i, convert({as_result(value, common), iv::point(0)}, common, produced));
    } else if (is_integral(common) && exact) {
      store_integer(app, i, rule.can_overflow ? rule.formula(x) : iv::point(0), common, outcome);
      for (const PointwiseOperand& operand : operands) {
        if (operand.copy_if_unchanged(app.result, i)) break;
      }
    } else {
      app.result.store(i, kUnknown);
    }
  }
  return outcome;
}

}  // namespace viewfuzz
