// Motifs: fragments of real code, and orders of reads and writes that chance seldom gives. They
// have random parameters, and are spliced into random programs. Each is a function under motifs/.
#pragma once

#include "generators/builder.h"

namespace viewfuzz {

// What a motif writes with. Any step may throw NoFit, which ends the motif and keeps what it has.
class Fragment {
 public:
  // `interlude` appends one random op.
  Fragment(Builder& builder, Random& random, std::function<void()> interlude)
      : draw(builder), random(random), interlude_(std::move(interlude)) {}

  // Appends an op. Now and then the motif is bent here: a random op follows, or the result is
  // passed through something that keeps its shape.
  Operand op(const std::string& schema, Args args);

  // Appends any op of a family that takes `x` as its first tensor. Of the copies, half are no-ops.
  Operand any_op(Family family, const Operand& x);

  // The same for all families, with each op as likely as any other.
  Operand rare_op(const Operand& x);

  // Fresh memory with these strides, or dense.
  Operand empty(DType dtype, const Shape& shape, const Shape& strides = {});

  Operand input(DType dtype, const Shape& shape, const Fill& fill);

  // Powers of two, or numbers with another bit or two.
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

 private:
  std::optional<Operand> append(const Op& op, bool may_be_unchecked = false);
  Operand bent(const Operand& x);
  Operand op_on(const Operand& x, const std::function<Op(Draw&)>& propose, bool may_be_unchecked);

  std::function<void()> interlude_;
};

struct Motif {
  std::string_view name;
  double weight;
  bool differentiable;
  void (*write)(Fragment&);
  std::string_view likes;  // a switch without which it seldom meets the code that it aims at
};

std::span<const Motif> motifs();

void packed_weight(Fragment& f);
void rowwise(Fragment& f);
void int8_matmul(Fragment& f);
void dequantizing_matmul(Fragment& f);
void float8_blocks(Fragment& f);
void float8_matmul(Fragment& f);
void rotary(Fragment& f);
void cache_update(Fragment& f);
void padded_buffer(Fragment& f);
void late_write(Fragment& f);
void self_assignment(Fragment& f);
void sibling_views(Fragment& f);
void loss(Fragment& f);
void corners(Fragment& f);
void rewrite_bait(Fragment& f);
void round_trip(Fragment& f);
void row_and_column_statistics(Fragment& f);

// The three ways to unpack rows that end in a float32 scale and offset.
enum class Unpacking : std::uint8_t { op, bitcast, shifts };
Operand unpack_rows(Fragment& f, const Operand& rows, Unpacking way);
Operand random_rows(Fragment& f);

}  // namespace viewfuzz
