#include "generators/motif.h"

#include <cmath>

#include "generators/arguments.h"
#include "generators/no_ops.h"
#include "ir/switches.h"

namespace viewfuzz {
namespace {

constexpr double kPerturbationChance = 0.04;
constexpr int kAttemptsAtAFamily = 8;

// What the last op gave, which for a write is its destination.
Operand last_result(const Builder& builder) {
  const Op& op = builder.ops().back();
  const Ref result = writes(op) ? operands(op).front() : op_ref(builder.ops().size() - 1);
  return {result, builder.layout(result)};
}

}  // namespace

std::span<const Motif> motifs() {
  static constexpr auto all = std::to_array<Motif>({
      {"packed weight", 1.5, false, packed_weight},
      {"rowwise", 0.8, false, rowwise},
      {"int8 matmul", 1, false, int8_matmul},
      {"dequantizing matmul", 0.6, true, dequantizing_matmul},
      {"float8 blocks", 0.8, false, float8_blocks},
      {"float8 matmul", 0.4, false, float8_matmul},
      {"rotary", 4.5, true, rotary},
      {"cache update", 1.2, false, cache_update},
      {"padded buffer", 0.3, true, padded_buffer},
      {"late write", 3, false, late_write},
      {"self-assignment", 1, false, self_assignment},
      {"sibling views", 1, false, sibling_views},
      {"loss", 1.5, true, loss},
      {"corners", 7, false, corners},
      {"graph-pass patterns", 2, false, graph_pass_patterns},
      {"round trip", 0.5, true, round_trip, kRoundCasts},
      {"statistics", 0.8, true, row_and_column_statistics, "mixed-reductions"},
      {"model corners", 2, false, model_corners, "", true},
      {"attention by hand", 1.6, false, attention_by_hand, "", true},
      {"attention in training", 1.6, true, attention_in_training, "", true},
      {"grouped attention", 0.7, false, grouped_attention, "", true},
      {"transformer block", 0.7, true, transformer_block, "", true},
      {"convolution block", 1.2, true, convolution_block, "", true},
      {"frozen layers", 1, false, frozen_layers, kFreezing, true},
      {"tempered softmax", 0.7, true, tempered_softmax, "", true},
      {"expert routing", 0.7, true, expert_routing, "", true},
      {"optimizer step", 0.7, false, optimizer_step, "", true},
      {"sampled ops", 4, false, sampled_ops, "", true},
  });
  return all;
}

std::optional<Operand> MotifWriter::append(const Op& op, bool may_be_unchecked) {
  if (!draw.try_append([&](Draw& /*draw*/) { return op; }, may_be_unchecked)) return std::nullopt;
  return last_result(draw);
}

Operand MotifWriter::perturbed(const Operand& x) {
  const std::int64_t dim = draw.dim(x);
  const Op perturbation = random.one_of<Op>({{"aten::clone", {x}},
                                             {"aten::contiguous", {x}},
                                             {"aten::mul.Tensor", {x, 1}},
                                             {"aten::flip", {x, Shape{dim}}},
                                             {"aten::roll", {x, Shape{1}, Shape{dim}}},
                                             {"aten::slice.Tensor", {x, dim, None{}, None{}, 1}},
                                             {"aten::add_.Tensor", {x, 1}}});
  return append(perturbation).value_or(x);
}

Operand MotifWriter::op(const Op& step) {
  const std::optional<Operand> result = append(step, keeps_wide_results);
  if (!result) throw NoFit{};
  if (!append_random_op_) return *result;
  if (random.chance(kPerturbationChance)) append_random_op_();
  const Operand now{*result, draw.layout(*result)};
  // The random op may have changed the shape in place, and the motif's later steps rely on it.
  if (now.shape != result->shape) throw NoFit{};
  return random.chance(kPerturbationChance) ? perturbed(now) : now;
}

Operand MotifWriter::picked(const std::string& schema, Args args, std::int64_t pick) {
  if (!draw.try_repeat([&](Draw& /*draw*/) { return Op{schema, args, pick}; })) throw NoFit{};
  return last_result(draw);
}

Operand MotifWriter::op_on(const Operand& x, const std::function<Op(Draw&)>& propose,
                           bool may_be_unchecked) {
  const auto focused = [&](Draw& from) {
    draw.focus_on({x, draw.layout(x)});
    return propose(from);
  };
  for (int attempt = 0; attempt < kAttemptsAtAFamily; ++attempt) {
    if (draw.try_append(focused, may_be_unchecked)) return last_result(draw);
  }
  throw NoFit{};
}

Operand MotifWriter::any_op(Family family, const Operand& x) {
  std::vector<double> weights;
  for (const OpInfo& entry : op_table())
    weights.push_back(entry.family == family ? entry.weight : 0);
  const auto propose = [&](Draw& from) {
    if (family == Family::copy && random.chance(0.5)) return propose_no_op(from);
    return propose_varied(from, random, op_table().at(random.weighted(weights)));
  };
  return op_on(x, propose, false);
}

Operand MotifWriter::uniformly_chosen_op(const Operand& x, bool of_models) {
  std::vector<double> weights;
  // Ops with a prelude, such as custom ops and Triton kernels, are slow to compile.
  for (const OpInfo& entry : op_table())
    weights.push_back(
        entry.weight > 0 && entry.prelude.empty() && is_for_models(entry.family) == of_models ? 1
                                                                                              : 0);
  const auto propose = [&](Draw& from) {
    return propose_varied(from, random, op_table().at(random.weighted(weights)));
  };
  // Wide bounds still catch a result that is far off.
  return op_on(x, propose, random.chance(0.1));
}

Operand MotifWriter::empty(DType dtype, const Shape& shape, const Shape& strides) {
  const Args args{shape, strides.empty() ? contiguous_layout(dtype, shape).strides : strides,
                  dtype};
  if (const std::optional<Operand> result = append({"aten::empty_strided", args}, true))
    return *result;
  throw NoFit{};
}

Operand MotifWriter::input(DType dtype, const Shape& shape, const Fill& fill) {
  return draw.add_dense_input(dtype, shape, [&](const Shape& own) {
    return filled_buffer(random, dtype, numel(own), fill);
  });
}

Operand MotifWriter::scales(DType dtype, const Shape& shape, bool powers_of_two) {
  return input(dtype, shape, [=](Random& from, std::int64_t /*index*/) {
    return std::ldexp(powers_of_two ? 1 : from.one_of({1.0L, 1.25L, 1.5L}),
                      static_cast<int>(from.between(-3, 1)));
  });
}

}  // namespace viewfuzz
