// Attention as models write it by hand, in the spellings that Inductor rewrites to fused kernels,
// and with groups of query heads over a cache.
#include <cmath>

#include "generators/motif.h"

namespace viewfuzz {
namespace {

constexpr auto kMasked = -std::numeric_limits<double>::infinity();

enum class Scaling : std::uint8_t {
  none,
  divides,
  multiplies,
  divides_by_tensor,
  of_query,
  of_both
};
enum class Masking : std::uint8_t { none, adds, fills, selects, selects_and_adds };
enum class Widening : std::uint8_t { none, and_back, to_half };

struct Spelling {
  bool permutes = false;  // heads lie inside the sequence
  Scaling scaling = Scaling::none;
  Masking masking = Masking::none;
  Widening widening = Widening::none;  // of the softmax, to float32
  bool is_safe = false;
  bool is_batched = false;  // with bmm, on three dims
  bool returns_cache = false;
};

// One for each shape of graph that fx_passes/fuse_attention.py knows. Random ones come near those.
Spelling draw_spelling(Random& random) {
  using S = Scaling;
  using M = Masking;
  using W = Widening;
  Spelling spelling = random.one_of<Spelling>(
      {{false, S::divides},
       {false, S::multiplies},
       {false, S::divides, M::adds},
       {true, S::divides, M::none, W::to_half},
       {true, S::of_query, M::none, W::to_half},
       {true, S::divides},
       {true, S::divides, M::adds},
       {true, S::divides, M::fills},
       {true, S::of_query, M::fills},
       {true, S::divides_by_tensor, M::selects, W::none, false, false, true},
       {false, S::divides_by_tensor, M::selects_and_adds},
       {true, S::none, M::adds, W::and_back},
       {true, S::none, M::adds, W::and_back, false, false, true},
       {true, S::none, M::none, W::and_back, false, false, true},
       {false, S::none, M::none, W::none, false, true},
       {false, S::none, M::adds, W::none, false, true},
       {true, S::of_both, M::adds, W::none, true},
       {true, S::of_both, M::none, W::none, true}});
  if (random.chance(0.1)) spelling.permutes = !spelling.permutes;
  if (random.chance(0.1)) spelling.scaling = static_cast<Scaling>(random.between(0, 5));
  if (random.chance(0.1)) spelling.masking = static_cast<Masking>(random.between(0, 4));
  return spelling;
}

// Small enough that no one key takes all of the weight.
Fill quarters() {
  return [](Random& random, std::int64_t /*index*/) {
    return static_cast<Real>(random.between(-3, 5)) / 4;
  };
}

Operand mask_of(MotifWriter& m, DType dtype, const Shape& shape) {
  const Real hidden = m.random.one_of<Real>(
      {-kInfinity, lowest(is_float(dtype) ? dtype : DType::float32), -1e4, -2});
  return m.input(dtype, shape, [=](Random& random, std::int64_t index) -> Real {
    // Few rows are masked whole.
    const bool is_hidden = random.chance(index % shape.back() == 0 ? 0.02 : 0.3);
    return is_float(dtype) ? (is_hidden ? hidden : 0) : (is_hidden ? 0 : 1);
  });
}

Operand masked(MotifWriter& m, Operand scores, Masking masking) {
  const Shape shape = scores.shape;
  const Shape of_keys{shape[0], 1, 1, shape[3]};
  const Shape mask_shape = m.random.one_of<Shape>(
      {of_keys, {shape[0], 1, shape[2], shape[3]}, {1, 1, shape[2], shape[3]}, shape});
  const auto constant = [&](double value) {
    return m.op("aten::full", {Shape{}, value, scores.dtype});
  };
  if (masking == Masking::fills) {
    const Operand mask = m.op(
        "aten::eq.Tensor",
        {mask_of(m, m.random.one_of({DType::int64, DType::boolean}), {shape[0], shape[3]}), 0});
    const Operand spread = m.op("aten::expand", {m.op("aten::view", {mask, of_keys}), shape});
    return m.op("aten::where.self", {spread, constant(kMasked), scores});
  }
  if (masking == Masking::selects || masking == Masking::selects_and_adds) {
    const auto least = static_cast<double>(lowest(scores.dtype));
    scores = m.op("aten::where.self", {mask_of(m, DType::boolean, {1, 1, shape[2], shape[3]}),
                                       scores, constant(least)});
  }
  if (masking == Masking::adds || masking == Masking::selects_and_adds)
    scores = m.op("aten::add.Tensor", {scores, mask_of(m, scores.dtype, mask_shape)});
  return scores;
}

Operand scores_of(MotifWriter& m, Operand query, const Operand& key, const Spelling& spelling) {
  const double scale = m.random.chance(0.7) ? std::sqrt(static_cast<double>(key.shape.back()))
                                            : m.random.one_of({2.0, 4.0, 0.5, -2.0});
  if (spelling.scaling == Scaling::of_query) query = m.op("aten::div.Tensor", {query, scale});
  if (spelling.scaling == Scaling::of_both) query = m.op("aten::mul.Scalar", {query, 1 / scale});
  Operand keys = m.transposed(key);
  if (spelling.scaling == Scaling::of_both) keys = m.op("aten::mul.Scalar", {keys, 1 / scale});
  Operand scores = m.op(spelling.is_batched ? "aten::bmm" : "aten::matmul", {query, keys});
  if (spelling.scaling == Scaling::divides) return m.op("aten::div.Tensor", {scores, scale});
  if (spelling.scaling == Scaling::multiplies) return m.op("aten::mul.Tensor", {scores, 1 / scale});
  if (spelling.scaling != Scaling::divides_by_tensor) return scores;
  return m.op("aten::div.Tensor", {scores, m.op("aten::full", {Shape{}, scale, scores.dtype})});
}

void write_attention(MotifWriter& m, double dropout_share) {
  m.keeps_wide_results = true;
  const Spelling spelling = draw_spelling(m.random);
  const bool is_exact = m.random.chance(0.8);
  if (is_exact) m.stop_perturbing();
  const std::size_t first_op = m.draw.ops().size();
  DType dtype = spelling.widening == Widening::to_half ? DType::float16 : m.float_dtype();
  // On a GPU, float32 is rewritten only under TF32, which is off.
  if (dtype == DType::float32 && is_cuda(m.draw.generator().target) && m.random.chance(0.8))
    dtype = m.random.one_of({DType::float16, DType::bfloat16});
  const std::int64_t batch = m.random.one_of({1, 2, 2, 2});
  const std::int64_t heads = m.random.between(2, 3);
  const std::int64_t width = m.random.one_of({4, 8, 8, 16});
  const std::int64_t queries = m.random.between(2, 5);
  const std::int64_t keys = m.random.chance(0.7) ? queries : m.random.between(2, 8);
  const auto heads_of = [&](std::int64_t length) {
    Operand x = m.input(
        dtype,
        spelling.permutes ? Shape{batch, length, heads, width} : Shape{batch, heads, length, width},
        quarters());
    if (spelling.permutes) x = m.op("aten::permute", {x, Shape{0, 2, 1, 3}});
    return spelling.is_batched ? m.op("aten::reshape", {x, Shape{-1, length, width}}) : x;
  };
  const Operand query = heads_of(queries);
  const Operand key = heads_of(keys);
  const Operand value = heads_of(keys);
  Operand scores = scores_of(m, query, key, spelling);
  const bool unfolds_heads = spelling.is_batched && spelling.masking != Masking::none;
  if (unfolds_heads) scores = m.op("aten::view", {scores, Shape{-1, heads, queries, keys}});
  if (spelling.masking != Masking::none) scores = masked(m, scores, spelling.masking);
  if (unfolds_heads) scores = m.op("aten::view", {scores, Shape{-1, queries, keys}});

  if (spelling.widening != Widening::none) scores = m.cast(scores, DType::float32);
  const bool is_safe = spelling.is_safe && m.draw.target_supports("safe_softmax");
  Operand weights = m.op(is_safe ? "aten::_safe_softmax" : "aten::softmax.int", {scores, -1});
  if (spelling.widening != Widening::to_half) weights = m.cast(weights, dtype);
  // A dropout that is switched off leaves a clone in the graph.
  if (m.random.chance(dropout_share)) {
    weights = m.op("python::rare_dropout", {weights});
  } else if (m.random.chance(0.15)) {
    weights = m.op("aten::clone", {weights});
  }
  weights = m.cast(weights, dtype);
  const Operand out = m.op(spelling.is_batched ? "aten::bmm" : "aten::matmul", {weights, value});
  if (unfolds_heads) m.op("aten::view", {out, Shape{-1, heads, queries, width}});
  if (spelling.returns_cache) m.draw.must_return({key, value});
  if (is_exact) m.draw.seal_results(first_op);
}

}  // namespace

void attention_by_hand(MotifWriter& m) { write_attention(m, 0.05); }
void attention_in_training(MotifWriter& m) { write_attention(m, 0.6); }

void grouped_attention(MotifWriter& m) {
  m.keeps_wide_results = true;
  const DType dtype = m.float_dtype();
  const std::int64_t batch = m.random.between(1, 2);
  const std::int64_t heads = m.random.between(1, 2);
  const std::int64_t group = m.random.one_of({2, 4});
  const std::int64_t width = m.random.one_of({8, 16});
  const std::int64_t added = m.random.one_of({1, 1, 2, 3});
  const std::int64_t start = m.random.between(0, 4);
  const bool repeats = !m.draw.target_supports("grouped_attention") || m.random.chance(0.6);
  const auto cached = [&] {
    const Operand cache = m.input(dtype, {batch, heads, start + added + 2, width}, quarters());
    m.op("python::set_slice_", {cache, 2, start, start + added, 1,
                                m.input(dtype, {batch, heads, added, width}, quarters())});
    Operand seen = m.slice(cache, 2, None{}, start + added);
    if (!repeats) return seen;
    const Operand spread = m.op("aten::expand", {m.op("aten::unsqueeze", {seen, 2}),
                                                 Shape{-1, heads, group, start + added, width}});
    return m.op("aten::reshape", {spread, Shape{-1, heads * group, start + added, width}});
  };
  const Operand query =
      m.op("aten::transpose.int",
           {m.input(dtype, {batch, added, heads * group, width}, quarters()), 1, 2});
  const Operand key = cached();
  const Operand value = cached();
  const Arg mask = added > 1 && start > 0
                       ? Arg{mask_of(m, DType::boolean, {1, 1, added, start + added})}
                       : Arg{};
  const Operand out =
      m.op("aten::scaled_dot_product_attention",
           {query, key, value, mask, 0.0, added > 1 && start == 0, None{}, !repeats});
  m.op("aten::reshape",
       {m.op("aten::transpose.int", {out, 1, 2}), Shape{-1, added, heads * group * width}});
}

}  // namespace viewfuzz
