// A result that is written into fresh memory whose rows are padded or transposed.
#include "generators/motif.h"

namespace viewfuzz {

void padded_buffer(MotifWriter& m) {
  const Shape shape{m.random.between(2, 5), m.random.between(2, 5)};
  const Operand x = m.draw.tensor_of(m.draw.dtype(is_real_number), shape);
  const std::int64_t padding = m.random.between(0, 3);
  const Operand out =
      m.empty(x.dtype, shape,
              m.random.chance(0.7) ? Shape{shape[1] + padding, 1} : Shape{1, shape[0] + padding});
  m.op("aten::copy_", {out, m.op("aten::mul.Tensor", {x, 2})});
  m.op("aten::detach", {out});
}

}  // namespace viewfuzz
