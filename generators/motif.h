// A motif is a template for several ops: a piece of real model code, or an order of reads and
// writes that random ops seldom form. It has random parameters, and random ops come before and
// after it. Each is a function under motifs/.
#pragma once

#include "generators/builder.h"

namespace viewfuzz {

// Appends a motif's ops and inputs. Any step may throw NoFit, which ends the motif and keeps the
// ops so far.
class MotifWriter {
 public:
  // Without `append_random_op`, the motif is never perturbed.
  MotifWriter(Builder& builder, Random& random, std::function<void()> append_random_op)
      : draw(builder), random(random), append_random_op_(std::move(append_random_op)) {}

  // Appends an op. Now and then it is perturbed: a random op follows, or the result goes through an
  // op that keeps its shape, such as clone or flip.
  Operand op(const std::string& schema, Args args) { return op({schema, std::move(args)}); }
  Operand op(const Op& step);

  // Appends an op with several results, for one of them.
  Operand picked(const std::string& schema, Args args, std::int64_t pick);

  // Appends any op of a family that takes `x` as its first tensor. Of the copies, half are no-ops.
  Operand any_op(Family family, const Operand& x);

  // The same for the families of models or all others, with each op as likely as any other.
  Operand uniformly_chosen_op(const Operand& x, bool of_models);

  // torch.empty_strided, with contiguous strides if none are given.
  Operand empty(DType dtype, const Shape& shape, const Shape& strides = {});

  Operand input(DType dtype, const Shape& shape, const Fill& fill);

  // An input of powers of two, or of those times 1, 1.25 or 1.5.
  Operand scales(DType dtype, const Shape& shape, bool powers_of_two = false);

  DType float_dtype() {
    return random.one_of({DType::float32, DType::float32, DType::float16, DType::bfloat16});
  }

  Operand cast(const Operand& x, DType dtype) {
    return x.dtype == dtype ? x : op("aten::to.dtype", {x, dtype});
  }
  Operand transposed(const Operand& x) {
    return op("aten::transpose.int", {x, rank(x) - 2, rank(x) - 1});
  }
  Operand slice(const Operand& x, std::int64_t dim, const Arg& start, const Arg& end) {
    return op("aten::slice.Tensor", {x, dim, start, end, 1});
  }

  Builder& draw;
  Random& random;

  // Envelopes widen with each layer of a model, and still show a result that is far off.
  bool keeps_wide_results = false;

  // For a graph pass that takes nothing but its exact pattern.
  void stop_perturbing() { append_random_op_ = nullptr; }

 private:
  std::optional<Operand> append(const Op& op, bool may_be_unchecked = false);
  Operand perturbed(const Operand& x);
  Operand op_on(const Operand& x, const std::function<Op(Draw&)>& propose, bool may_be_unchecked);

  std::function<void()> append_random_op_;
};

struct Motif {
  std::string_view name;
  double weight;
  bool differentiable;
  void (*write)(MotifWriter&);
  std::string_view preferred_switch;  // usually turned on, to reach the code under test
  bool is_for_models = false;  // it is drawn for programs with models' ops, and the others are not
};

std::span<const Motif> motifs();

void packed_weight(MotifWriter& m);
void rowwise(MotifWriter& m);
void int8_matmul(MotifWriter& m);
void dequantizing_matmul(MotifWriter& m);
void float8_blocks(MotifWriter& m);
void float8_matmul(MotifWriter& m);
void rotary(MotifWriter& m);
void cache_update(MotifWriter& m);
void padded_buffer(MotifWriter& m);
void late_write(MotifWriter& m);
void self_assignment(MotifWriter& m);
void sibling_views(MotifWriter& m);
void loss(MotifWriter& m);
void corners(MotifWriter& m);
void graph_pass_patterns(MotifWriter& m);
void model_corners(MotifWriter& m);
void attention_by_hand(MotifWriter& m);
void attention_in_training(MotifWriter& m);
void grouped_attention(MotifWriter& m);
void transformer_block(MotifWriter& m);
void convolution_block(MotifWriter& m);
void frozen_layers(MotifWriter& m);
void tempered_softmax(MotifWriter& m);
void expert_routing(MotifWriter& m);
void optimizer_step(MotifWriter& m);
void sampled_ops(MotifWriter& m);
void round_trip(MotifWriter& m);
void row_and_column_statistics(MotifWriter& m);

// The three ways to unpack rows that end in a float32 scale and offset.
enum class Unpacking : std::uint8_t { op, bitcast, shifts };
Operand unpack_rows(MotifWriter& m, const Operand& rows, Unpacking way);
Operand random_rows(MotifWriter& m);

}  // namespace viewfuzz
