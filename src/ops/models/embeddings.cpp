// Embeddings, and bags of them.
#include <algorithm>

#include "base/error.h"
#include "ops/models/common.h"

namespace viewfuzz {
namespace {

namespace iv = interval;

// The row at padding_idx gets no gradient.
Operand embedded(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand weight = args.floats("weight");
  if (args.integer("padding_idx") < -1 || args.integer("padding_idx") >= weight.shape[0])
    throw InvalidProgram("padding_idx must be a row of the weight, or -1 for none");
  const Shape indices = args.indices("indices");
  const Numbers table = d.numbers(weight);
  const std::int64_t width = weight.shape[1];
  Shape counts(weight.shape[0]);
  for (const std::int64_t index : indices) ++counts.at(index);
  Numbers out;
  for (const std::int64_t index : indices) {
    Interval slope = iv::point(index == args.integer("padding_idx") ? 0 : 1);
    if (args.flag("scale_grad_by_freq"))
      slope = with_relative_error(iv::point(slope.lo / counts[index]),
                                  3 * roundoff(weight.dtype) + 4 * epsilon(weight.dtype));
    for (const Number& number : std::span(table).subspan(index * width, width))
      out.push_back({number.value, d.node(weight.dtype, {{number.node, slope}})});
  }
  return d.tensor_of(weight.dtype, d.result().shape, out);
}

// LibTorch trusts the offsets, and reads where they say.
void require_bags(Definition& d, const Args& args) {
  const Operand weight = d.tensor(args[0]);
  const auto lie_within = [&](const Arg& arg, Real end) {
    return rank(d.tensor(arg)) == 1 && d.tensor(arg).dtype == DType::int64 &&
           std::ranges::all_of(d.values(arg), [&](const Interval& x) {
             return iv::is_point(x) && x.lo >= 0 && x.lo < end;
           });
  };
  const auto count = static_cast<Real>(numel(d.tensor(args[1]).shape));
  const std::vector<Interval> offsets = d.values(args[2]);
  const bool has_last = args.size() > 7 && args[7] == Arg{true};
  if (rank(weight) != 2 || numel(weight.shape) == 0 || count == 0 ||
      !lie_within(args[1], static_cast<Real>(weight.shape[0])) || !lie_within(args[2], count + 1) ||
      offsets.size() < (has_last ? 2U : 1U) || offsets.front().lo != 0 ||
      !std::ranges::is_sorted(offsets, {}, &Interval::lo) ||
      (has_last && offsets.back().lo != count))
    throw UndefinedBehaviour(
        "embedding_bag needs int64 indices of rows, and offsets that rise from 0");
}

Operand bagged(Numerics& d, const Op& op) {
  constexpr std::array<const char*, 3> folds{"aten::sum.dim_IntList", "aten::mean.dim",
                                             "aten::amax"};
  const Arguments args(d, op);
  const std::int64_t mode = args.integer("mode");
  if (args.flag("scale_grad_by_freq") || args.flag("sparse") || mode < 0 ||
      mode >= std::ssize(folds))
    throw InvalidProgram(
        "embedding_bag is supported with plain, dense gradients and a mode of 0 to 2");
  const Operand weight = args.floats("weight");
  // The maximum of a bag need not be NaN if one of its rows is.
  if (mode == 2 && !are_finite(d.numbers(weight))) return unknown_result(d, {weight});
  Operand rows = d.op("aten::index_select", {weight, 0, args.tensor("indices")});
  if (args.has("per_sample_weights"))
    rows = d.op("aten::mul.Tensor",
                {rows, d.op("aten::unsqueeze", {args.floats("per_sample_weights"), 1})});
  Shape offsets = args.indices("offsets");
  if (!args.flag("include_last_offset")) offsets.push_back(rows.shape[0]);
  std::vector<Ref> bags;
  for (std::size_t i = 0; i + 1 < offsets.size(); ++i) {
    const std::int64_t count = offsets[i + 1] - offsets[i];
    // Kernels may keep partial sums in the dtype.
    const Operand bag = loosened(d, d.op("aten::narrow", {rows, 0, offsets[i], count}),
                                 mode == 2 ? 0 : count * roundoff(weight.dtype), 0);
    bags.push_back(d.op(folds.at(count == 0 ? 0 : mode), {bag, Shape{0}, true}));
  }
  return with_slack(d, d.op("aten::cat", {bags, 0}));
}

Operand draw_table(Draw& draw) {
  return draw_floats(draw, {draw.between(2, 9), draw.one_of<std::int64_t>({1, 3, 8, 17})});
}

Args propose_embedding(Draw& draw) {
  const Operand weight = draw_table(draw);
  Shape shape(draw.between(0, 2));
  for (std::int64_t& size : shape) size = draw.between(1, 6);
  const std::int64_t last = weight.shape[0] - 1;
  return {weight,
          draw.integers(draw.chance(0.8) ? DType::int64 : DType::int32, shape, 0, last, false),
          draw.chance(0.5) ? -1 : draw.between(0, last), draw.chance(0.3)};
}

Args propose_bags(Draw& draw) {
  const Operand weight = draw_table(draw);
  const std::int64_t count = draw.between(1, 9);
  const Operand indices = draw.integers(DType::int64, {count}, 0, weight.shape[0] - 1, false);
  const std::int64_t bags = draw.between(2, 4);
  const bool has_last = draw.chance(0.3);
  std::int64_t offset = 0;
  const Operand offsets = draw.filled(DType::int64, {bags}, [&](std::int64_t index) {
    offset = index == 0 ? 0 : has_last && index >= bags - 1 ? count : draw.between(offset, count);
    return static_cast<Real>(offset);
  });
  const std::int64_t mode = draw.between(0, 2);
  return {weight,
          indices,
          offsets,
          false,
          mode,
          false,
          draw_optional(draw, mode == 0 ? 0.5 : 0, weight.dtype, {count}),
          has_last};
}

}  // namespace

std::vector<OpInfo> embedding_ops() {
  return in_family(
      Family::loss,
      {{.schema = "aten::embedding",
        .parameters =
            "Tensor weight, Tensor indices, int padding_idx=-1, bool scale_grad_by_freq=False",
        .python = "torch.nn.functional.embedding({1}, {0}, ...)",
        .weight = 1.5,
        .envelope = embedded,
        .propose = propose_embedding},
       {.schema = "aten::embedding_bag",
        .parameters =
            "Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int "
            "mode=0, "
            "bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False",
        .python = "torch.embedding_bag(...)[0]",
        .envelope = bagged,
        .require = require_bags,
        .propose = propose_bags}});
}

}  // namespace viewfuzz
