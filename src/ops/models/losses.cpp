// Loss functions.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "ops/models/softmax.h"

namespace viewfuzz {
namespace {

namespace iv = interval;
namespace ap = approximate;

constexpr std::int64_t kNoReduction = 0;
constexpr std::int64_t kMeanReduction = 1;

// Each of eager's steps may round to the dtype, and so may its partial sums.
Number total_of(Numerics& d, const Numbers& terms, DType dtype, const Approximate& divisor) {
  std::vector<Interval> values;
  std::vector<Tape::Edge> edges;
  const Interval share = (1 / divisor).range;
  for (const Number& term : terms) {
    values.push_back(ap::step(term.value, dtype).range);
    edges.push_back({term.node, share});
  }
  const Approximate sum = ap::step(iv::sum(values, dtype), dtype);
  return {(sum / divisor).range, d.node(compute_dtype(dtype), std::move(edges))};
}

Operand reduced(Numerics& d, const Arguments& args, const Numbers& terms,
                const Approximate& count) {
  const Layout result = d.result();
  const std::int64_t reduction = args.integer("reduction");
  const Numbers out =
      reduction == kNoReduction
          ? terms
          : Numbers{total_of(d, terms, result.dtype, reduction == kMeanReduction ? count : 1)};
  return with_slack(d, d.tensor_of(result.dtype, result.shape, out));
}

// One element of a loss: its prediction, target and the op's own number or positive weight.
struct LossTerm {
  Approximate x;
  Approximate target;
  Approximate knob = 1;
};

struct LossAndSlopes {
  Approximate value;
  Approximate by_input;
  Approximate by_target;  // anything, for a target that is seldom trained
};

using ElementLoss = LossAndSlopes (*)(const LossTerm&);

LossAndSlopes of_difference(const Approximate& value, const Approximate& slope) {
  return {value, slope, -slope};
}

LossAndSlopes squared_error(const LossTerm& in) {
  return of_difference(ap::square(in.x - in.target), 2 * (in.x - in.target));
}

LossAndSlopes absolute_error(const LossTerm& in) {
  return of_difference(ap::abs(in.x - in.target), ap::kink(in.x - in.target, 0, 1, -1));
}

LossAndSlopes smooth_error(const LossTerm& in) {
  if (in.knob.range.hi == 0) return absolute_error(in);
  const Approximate difference = in.x - in.target;
  const Approximate size = ap::abs(difference);
  return of_difference(
      ap::where(size < in.knob, 0.5 * ap::square(size) / in.knob, size - 0.5 * in.knob),
      ap::min(ap::max(difference / in.knob, -1), 1));
}

LossAndSlopes huber_error(const LossTerm& in) {
  const LossAndSlopes smooth = smooth_error(in);
  return of_difference(smooth.value * in.knob, smooth.by_input * in.knob);
}

LossAndSlopes binary_entropy(const LossTerm& in) {
  for (const Interval& p : {in.x.range, in.target.range}) {
    // A GPU kernel asserts this, and so takes the process with it.
    if (p.nan || p.lo < 0 || p.hi > 1)
      throw UndefinedBehaviour("a probability may lie outside 0 to 1");
  }
  const Approximate other = ap::abs(1 - in.x);
  return {
      (in.target - 1) * ap::max(ap::log(other), -100) - in.target * ap::max(ap::log(in.x), -100),
      (in.x - in.target) /
          ap::max(other * in.x,
                  {iv::maybe_rounded(iv::point(1e-12L), DType::float32), in.x.dtype})};
}

LossAndSlopes binary_entropy_of_logits(const LossTerm& in) {
  const Approximate weight = (in.knob - 1) * in.target + 1;
  const Approximate log_sigmoid = ap::min(in.x, 0) - ap::log1p(ap::exp(-ap::abs(in.x)));
  const Approximate positive = in.knob * in.target;
  return {(1 - in.target) * in.x - weight * log_sigmoid,
          (positive + 1 - in.target) * ap::sigmoid(in.x) - positive};
}

LossAndSlopes soft_margin(const LossTerm& in) {
  const Approximate tail = ap::exp(-in.target * in.x);
  const Approximate by_quotient = -in.target * tail / (1 + tail);
  const Approximate by_sigmoid = in.target * (ap::sigmoid(in.target * in.x) - 1);  // it cancels
  return {ap::log1p(tail), {iv::hull(by_quotient.range, by_sigmoid.range), by_quotient.dtype}};
}

LossAndSlopes divergence(const LossTerm& in) {
  const Approximate own =
      ap::where(iv::logical_not(in.target.range), 0, in.target * ap::log(in.target));
  return {own - in.target * in.x, -in.target};
}

LossAndSlopes divergence_of_logarithms(const LossTerm& in) {
  return {ap::exp(in.target) * (in.target - in.x), -ap::exp(in.target)};
}

Operand elementwise_loss(Numerics& d, const Op& op, ElementLoss loss, std::string_view knob) {
  const Arguments args(d, op);
  const Operand x = args.floats("self");
  if (numel(x.shape) == 0 || args.tensor("target").shape != x.shape) throw NotCovered{};
  const auto spread_out = [&](std::string_view name) {
    if (!args.has(name)) return Numbers(numel(x.shape), {iv::point(1)});
    if (!std::holds_alternative<Ref>(argument_of(op, name)))
      return Numbers(numel(x.shape), {iv::maybe_rounded(iv::point(args.real(name)), x.dtype)});
    if (args.tensor(name).dtype != x.dtype) throw NotCovered{};
    return d.numbers(d.op("aten::expand", {args.tensor(name), x.shape}));
  };
  const Numbers inputs = d.numbers(x);
  const Numbers targets = spread_out("target");
  const Numbers knobs = spread_out(knob);
  const Numbers weights = spread_out("weight");
  if (args.flag("log_target")) loss = divergence_of_logarithms;
  Numbers terms;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto at = [&](const Numbers& all) {
      return Approximate{iv::maybe_rounded(all[i].value, x.dtype), x.dtype};
    };
    const bool is_known = are_finite({inputs[i], targets[i]}) || loss == binary_entropy;
    auto [value, by_input, by_target] =
        is_known ? loss({at(inputs), at(targets), at(knobs)}) : LossAndSlopes{};
    // A huge factor may meet the incoming gradient first, and overflow before a tiny one meets it.
    const auto is_huge = [&](const Numbers* all) {
      return iv::magnitude((*all)[i].value) > std::sqrt(highest(compute_dtype(x.dtype)));
    };
    if (std::ranges::any_of(std::array{&targets, &knobs, &weights}, is_huge))
      by_input = by_target = {};
    terms.push_back(
        {(value * at(weights)).range,
         d.node(compute_dtype(x.dtype), {{inputs[i].node, (by_input * at(weights)).range},
                                         {targets[i].node, (by_target * at(weights)).range},
                                         {knobs[i].node, iv::anything()},
                                         {weights[i].node, iv::anything()}})});
  }
  return reduced(d, args, terms, ap::step(iv::point(static_cast<Real>(terms.size())), x.dtype));
}

// With label smoothing, every class gets a share of the target.
Operand class_loss(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  Operand x = args.floats("self");
  const DType dtype = x.dtype;
  const std::int64_t class_dim = rank(x) == 1 ? 0 : 1;
  if (numel(x.shape) == 0) throw NotCovered{};
  if (op.schema == "aten::cross_entropy_loss") x = softmax_of(d, x, {class_dim}, {dtype, true});
  const std::int64_t classes = x.shape.at(class_dim);
  const auto by_sample = [&](const Operand& of) {
    const Operand planes = reshaped(d, of, {class_dim == 0 ? 1 : of.shape[0], classes, -1});
    return d.numbers(d.op("aten::transpose.int", {planes, 1, 2}));
  };
  const Numbers scores = by_sample(x);
  const bool is_soft = !is_integer(args.tensor("target").dtype);
  const Numbers shares = is_soft ? by_sample(args.floats("target")) : Numbers{};
  const Shape targets = is_soft ? Shape{} : args.indices("target");
  const Numbers weights =
      args.has("weight") ? d.numbers(args.floats("weight")) : Numbers(classes, {iv::point(1)});
  const Real smoothing = args.has("label_smoothing") ? args.real("label_smoothing") : 0;
  if (smoothing < 0) throw InvalidProgram("label_smoothing must be from 0 to 1");

  Numbers terms;
  std::vector<Interval> counted;
  for (std::int64_t sample = 0; sample * classes < std::ssize(scores); ++sample) {
    const bool is_ignored = !is_soft && targets[sample] == args.integer("ignore_index");
    Numbers parts;
    for (std::int64_t c = 0; c < classes && !is_ignored; ++c) {
      const bool is_target = !is_soft && c == targets[sample];
      if (!is_soft && !is_target && smoothing == 0) continue;
      const Number& score = scores[sample * classes + c];
      const Number wanted =
          is_soft ? shares[sample * classes + c] : Number{iv::point(is_target ? 1 : 0)};
      Approximate share{wanted.value, dtype};
      if (smoothing > 0)
        share = share * (1 - smoothing) + ap::step(iv::point(smoothing / classes), dtype);
      const Approximate factor = -share * Approximate{weights[c].value, dtype};
      parts.push_back({(factor * Approximate{score.value, dtype}).range,
                       d.node(compute_dtype(dtype), {{score.node, factor.range},
                                                     {wanted.node, iv::anything()},
                                                     {weights[c].node, iv::anything()}})});
      if (is_target) counted.push_back(weights[c].value);
    }
    terms.push_back(parts.size() == 1 ? parts.front() : total_of(d, parts, dtype, 1));
  }
  const Interval count =
      is_soft ? iv::point(static_cast<Real>(terms.size())) : iv::sum(counted, dtype);
  return reduced(d, args, terms, ap::step(count, dtype));
}

std::int64_t draw_reduction(Draw& draw) { return draw.one_of<std::int64_t>({0, 1, 1, 2}); }

Args propose_class_loss(Draw& draw, bool takes_logits) {
  Shape shape{draw.between(1, 5), draw.one_of<std::int64_t>({2, 3, 5, 17, 40})};
  for (auto extra = draw.one_of({0, 0, 0, 1, 2}); extra > 0; --extra)
    shape.push_back(draw.between(1, 3));
  if (draw.chance(0.1)) shape = {shape[1]};
  const Operand x = draw_floats(draw, shape);
  const std::int64_t class_dim = rank(x) == 1 ? 0 : 1;
  const std::int64_t classes = x.shape[class_dim];
  shape = x.shape;
  shape.erase(shape.begin() + class_dim);
  const bool is_soft = takes_logits && draw.chance(0.2);
  const std::int64_t ignored = is_soft || draw.chance(0.6) ? -100 : draw.between(-1, classes - 1);
  const Operand target =
      is_soft
          ? draw_between(draw, x.dtype, x.shape, 0, 1)
          : draw.filled(DType::int64, shape, [&](std::int64_t /*index*/) {
              return static_cast<Real>(draw.chance(0.15) ? ignored : draw.between(0, classes - 1));
            });
  Args args{x, target,
            draw.chance(0.4) ? Arg{draw_between(draw, x.dtype, {classes}, 0.25, 2)} : Arg{},
            draw_reduction(draw), ignored};
  if (takes_logits && draw.chance(0.3)) args.emplace_back(draw.one_of({0.1, 0.25, 1.0}));
  return args;
}

Args propose_regression(Draw& draw) {
  const Operand x = draw.tensor(is_arithmetic_float);
  return {x, draw.tensor_of(x.dtype, x.shape), draw_reduction(draw)};
}

Args propose_with_width(Draw& draw) {
  Args args = propose_regression(draw);
  args.emplace_back(draw.one_of({1.0, 0.5, 3.0, 0.0}));
  return args;
}

Args propose_binary(Draw& draw, bool takes_logits) {
  const Operand x = takes_logits || draw.chance(0.2)
                        ? draw.tensor(is_arithmetic_float)
                        : draw_between(draw, draw.dtype(is_arithmetic_float),
                                       {draw.between(1, 4), draw.between(1, 19)}, 0, 1);
  const auto weight = [&] {
    const Shape shape = rank(x) > 1 && draw.chance(0.5) ? Shape{x.shape.back()} : x.shape;
    return draw.chance(0.4) ? Arg{draw_between(draw, x.dtype, shape, 0.25, 3)} : Arg{};
  };
  Args args{x, draw_between(draw, x.dtype, x.shape, 0, 1), weight()};
  if (takes_logits) args.push_back(weight());
  args.emplace_back(draw_reduction(draw));
  return args;
}

OpInfo loss_entry(std::string_view name, const std::string& more, ElementLoss loss,
                  std::function<Args(Draw&)> propose, std::string_view knob = "") {
  return {
      .schema = cat("aten::", name),
      .parameters = cat("Tensor self, Tensor target, ", more).c_str(),
      .python = cat("torch.nn.functional.", name, "(...)"),
      .weight = 0.5,
      .envelope = [=](Numerics& d, const Op& op) { return elementwise_loss(d, op, loss, knob); },
      .propose = std::move(propose)};
}

}  // namespace

std::vector<OpInfo> loss_ops() {
  const std::string reduction = "Reduction reduction=1";
  const std::string of_classes =
      "Tensor self, Tensor target, Tensor? weight=None, " + reduction + ", int ignore_index=-100";
  return in_family(
      Family::loss,
      {{.schema = "aten::cross_entropy_loss",
        .parameters = (of_classes + ", float label_smoothing=0.0").c_str(),
        .python = "torch.nn.functional.cross_entropy(...)",
        .weight = 3,
        .envelope = class_loss,
        .propose = [](Draw& draw) { return propose_class_loss(draw, true); }},
       {.schema = "aten::nll_loss_nd",
        .parameters = of_classes.c_str(),
        .python = "torch.nn.functional.nll_loss(...)",
        .envelope = class_loss,
        .propose = [](Draw& draw) { return propose_class_loss(draw, false); }},
       loss_entry("mse_loss", reduction, squared_error, propose_regression),
       loss_entry("l1_loss", reduction, absolute_error, propose_regression),
       loss_entry("soft_margin_loss", reduction, soft_margin, propose_regression),
       loss_entry("smooth_l1_loss", reduction + ", float beta=1.0", smooth_error,
                  propose_with_width, "beta"),
       loss_entry("huber_loss", reduction + ", float delta=1.0", huber_error, propose_with_width,
                  "delta"),
       loss_entry("binary_cross_entropy", "Tensor? weight=None, " + reduction, binary_entropy,
                  [](Draw& draw) { return propose_binary(draw, false); }),
       loss_entry(
           "binary_cross_entropy_with_logits",
           "Tensor? weight=None, Tensor? pos_weight=None, " + reduction, binary_entropy_of_logits,
           [](Draw& draw) { return propose_binary(draw, true); }, "pos_weight"),
       loss_entry("kl_div", reduction + ", *, bool log_target=False", divergence, [](Draw& draw) {
         const Operand x = draw.tensor(is_arithmetic_float);
         return Args{x, draw_between(draw, x.dtype, x.shape, 0, 1), draw_reduction(draw),
                     draw.chance(0.3)};
       })});
}

}  // namespace viewfuzz
