// scaled_dot_product_attention and flex attention. Their kernels keep scores in float32, and round
// the probabilities to the dtype.
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "ops/models/softmax.h"

namespace viewfuzz {
namespace {

// Each head of keys or values serves a group of query heads.
Operand with_heads(Definition& d, const Operand& x, std::int64_t heads) {
  const std::int64_t dim = rank(x) - 3;
  Shape grouped = x.shape;
  grouped.insert(grouped.begin() + dim + 1, heads / x.shape.at(dim));
  Shape shape = x.shape;
  shape[dim] = heads;
  return reshaped(d, d.op("aten::expand", {d.op("aten::unsqueeze", {x, dim + 1}), grouped}), shape);
}

// The key's position less the query's, for each score.
Operand key_offsets(Definition& d, std::int64_t queries, std::int64_t keys) {
  const auto count = [&](std::int64_t size) {
    return d.op("aten::arange.start_step", {0, size, 1, DType::int64});
  };
  return d.op("aten::sub.Tensor", {count(keys), d.op("aten::unsqueeze", {count(queries), 1})});
}

Operand masked_out(Definition& d, const Operand& scores, const Operand& kept) {
  return d.op("aten::where.self", {kept, scores, -static_cast<double>(kInfinity)});
}

struct Attention {
  Operand query;
  Operand key;
  Operand value;
  std::optional<Real> scale;
  bool is_grouped = false;
};

Operand with_mask(Numerics& d, const Arguments& args, const Operand& scores) {
  if (args.flag("is_causal")) {
    const Operand offsets = key_offsets(d, scores.shape.end()[-2], scores.shape.back());
    return masked_out(d, scores, d.op("aten::le.Tensor", {offsets, 0}));
  }
  if (!args.has("attn_mask")) return scores;
  const Operand mask = args.tensor("attn_mask");
  if (is_bool(mask.dtype)) return masked_out(d, scores, mask);
  return d.op("aten::add.Tensor", {scores, cast_to(d, mask, scores.dtype)});
}

Operand dot_product_attention(Numerics& d, const Op& op) {
  const Arguments args(d, op);
  const Operand query = args.floats("query");
  std::vector<Operand> operands{query, args.floats("key"), args.floats("value")};
  const DType dtype = query.dtype;
  const Real scale =
      args.has("scale") ? args.real("scale") : 1 / std::sqrt(static_cast<Real>(query.shape.back()));
  if (args.real("dropout_p") != 0) throw InvalidProgram("attention with dropout is random");
  if (scale <= 0) throw InvalidProgram("the scale of attention must be positive");
  if (args.has("attn_mask") && args.flag("is_causal"))
    throw UndefinedBehaviour("attention takes a mask or is_causal, and not both");
  const std::int64_t terms = numel(query.shape) * operands[1].shape.end()[-2];
  if (terms == 0 || terms > kMostEnvelopeTerms) throw NotCovered{};
  // Kernels that skip masked blocks never see a NaN there, and they add up values before dividing.
  const Real most = highest(compute_dtype(dtype)) / static_cast<Real>(operands[2].shape.end()[-2]);
  const auto is_huge = [&](const Interval& x) { return interval::magnitude(x) > most; };
  if (std::ranges::any_of(d.values(operands[2]), is_huge) ||
      !std::ranges::all_of(operands, [&](const Operand& x) { return are_finite(d.numbers(x)); })) {
    if (args.has("attn_mask")) operands.push_back(args.tensor("attn_mask"));
    return unknown_result(d, operands);
  }

  // The backward pass takes a part of its sum from the rounded output.
  const auto widened = [&](Operand x, Real error) {
    if (args.flag("enable_gqa") && rank(x) >= 3 && rank(query) >= 3)
      x = with_heads(d, x, query.shape.end()[-3]);
    return loosened(d, cast_to(d, x, compute_dtype(dtype)), error + 4 * epsilon(dtype),
                    2 * roundoff(dtype));
  };
  const Operand keys = d.op("aten::transpose.int", {widened(operands[1], 0), -2, -1});
  const Operand products = d.op("aten::matmul", {widened(query, 0), keys});
  const Operand scores =
      with_mask(d, args, d.op("aten::mul.Tensor", {products, static_cast<double>(scale)}));
  const Operand weights =
      softmax_of(d, scores, {rank(scores) - 1}, {.dtype = dtype, .is_safe = true});
  const Operand out = d.op("aten::matmul", {weights, widened(operands[2], roundoff(dtype))});
  return cast_to(d, with_slack(d, out), dtype);
}

// Eager's fused kernels on a GPU read 16 bytes at a time, and crash on rows that start elsewhere.
bool has_misaligned_rows(const Layout& x) {
  const auto is_aligned = [&](std::int64_t count) { return count * size_of(x.dtype) % 16 == 0; };
  return x.strides.back() == 1 && is_aligned(x.shape.back()) &&
         !(is_aligned(x.offset) && std::all_of(x.strides.begin(), x.strides.end() - 1, is_aligned));
}

// Heads often lie inside the sequence in memory, as they do after a projection.
Attention draw_attention(Draw& draw, std::int64_t least_width) {
  const auto length = [&] { return draw.one_of<std::int64_t>({1, 2, 3, 4, 5, 8, 17}); };
  const std::int64_t width = std::max(least_width, draw.one_of<std::int64_t>({2, 4, 8, 8, 16}));
  const Shape shape{draw.between(1, 2), draw.one_of<std::int64_t>({1, 2, 4}), length(), width};
  // Large scores have large errors, and the softmax makes those relative ones.
  const Operand query = draw.chance(0.4)
                            ? draw_between(draw, draw.dtype(is_arithmetic_float), shape, -1, 1)
                            : draw_floats(draw, shape);
  Shape others = query.shape;
  if (draw.chance(0.5)) others[2] = length();
  const bool is_grouped = others[1] % 2 == 0 && draw.chance(0.4);
  if (is_grouped) others[1] /= 2;
  const Operand key = draw.tensor_of(query.dtype, others);
  if (draw.chance(0.15)) others[3] *= 2;
  return {query, key, draw.tensor_of(query.dtype, others),
          draw.chance(0.3) ? std::optional(draw.one_of({0.125L, 0.5L, 1.0L})) : std::nullopt,
          is_grouped};
}

Arg draw_attention_mask(Draw& draw, const Attention& in) {
  Shape shape{in.query.shape[0], in.query.shape[1], in.query.shape[2], in.key.shape[2]};
  for (std::int64_t& size : std::span(shape).first(3)) size = draw.chance(0.4) ? 1 : size;
  if (draw.chance(0.3)) shape.erase(shape.begin(), shape.begin() + 2);
  if (draw.chance(0.5))
    return draw.filled(DType::boolean, shape,
                       [&](std::int64_t /*index*/) { return draw.chance(0.7) ? 1.0L : 0.0L; });
  const double masked = draw.one_of({0.0, 0.3});
  return draw.filled(in.query.dtype, shape, [&](std::int64_t /*index*/) {
    return draw.chance(masked) ? -kInfinity : static_cast<Real>(draw.between(-4, 4)) / 2;
  });
}

Arg as_argument(const std::optional<Real>& scale) {
  return scale ? Arg{static_cast<double>(*scale)} : Arg{};
}

Args propose_attention(Draw& draw) {
  const Attention in = draw_attention(draw, 1);
  if (!draw.target_supports("misaligned_attention") &&
      std::ranges::any_of(std::array{in.query, in.key, in.value}, has_misaligned_rows))
    throw NoFit{};
  const bool is_causal = draw.chance(0.3);
  const Arg mask = !is_causal && draw.chance(0.5) ? draw_attention_mask(draw, in) : Arg{};
  return {in.query,
          in.key,
          in.value,
          mask,
          0.0,
          is_causal,
          as_argument(in.scale),
          in.is_grouped && draw.target_supports("grouped_attention")};
}

constexpr std::string_view kFlex = R"(from torch.nn.attention.flex_attention import flex_attention


def flex(query, key, value, slope, window, scale):
    def score_mod(score, batch, head, q_idx, kv_idx):
        score = score + slope * (kv_idx - q_idx)
        return torch.where(kv_idx - q_idx <= window, score, -float("inf"))

    return flex_attention(query, key, value, score_mod, scale=scale, enable_gqa=True)
)";

// A linear bias by distance, and a mask on the keys that lie more than `window` ahead.
Operand define_flex(Definition& d, const Args& args) {
  const Operand query = d.tensor(args[0]);
  const auto suits_kernel = [&](const Arg& arg) {
    const Operand x = d.tensor(arg);
    return rank(x) == 4 && x.dtype == query.dtype && x.shape[0] == query.shape[0] &&
           numel(x.shape) > 0 && x.shape[3] >= 16 && x.shape[3] <= 128 && x.strides[3] == 1 &&
           !overlaps_itself(x);
  };
  if (!std::all_of(args.begin(), args.begin() + 3, suits_kernel) ||
      compute_dtype(query.dtype) != DType::float32 ||
      d.tensor(args[1]).shape[1] != d.tensor(args[2]).shape[1] ||
      d.values(args[4]).front().lo < 0) {
    throw InvalidProgram(
        "flex attention takes 4-D tensors with dense heads of 16 to 128 elements, in float32 or 16 "
        "bits, and a window of 0 or more");
  }
  const Operand offsets = key_offsets(d, query.shape[2], d.tensor(args[1]).shape[2]);
  const Operand bias = d.op("aten::mul.Tensor", {cast_to(d, offsets, query.dtype), args[3]});
  const Operand mask = masked_out(d, bias, d.op("aten::le.Tensor", {offsets, args[4]}));
  return d.op("aten::scaled_dot_product_attention",
              {args[0], args[1], args[2], mask, 0.0, false, args[5], true});
}

}  // namespace

std::vector<OpInfo> attention_ops() {
  return in_family(
      Family::attention,
      {{.schema = "aten::scaled_dot_product_attention",
        .parameters =
            "Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, "
            "bool is_causal=False, *, float? scale=None, bool enable_gqa=False",
        .python = "torch.nn.functional.scaled_dot_product_attention(...)",
        .envelope = dot_product_attention,
        .propose = propose_attention},
       // Its kernel takes as long to compile as a dozen other programs.
       {.schema = "python::flex_attention",
        .parameters =
            "Tensor query, Tensor key, Tensor value, float slope, int window, float? scale",
        .python = "flex(...)",
        .weight = 0.06,
        .needs = "flex_attention",
        .prelude = kFlex,
        .define = define_flex,
        .propose = [](Draw& draw) {
          const Attention in = draw_attention(draw, 16);
          return Args{in.query,
                      in.key,
                      in.value,
                      draw.one_of({0.0, 0.25, -0.5}),
                      draw.one_of<std::int64_t>({0, 2, 100}),
                      as_argument(in.scale)};
        }}});
}

}  // namespace viewfuzz
