// A result that is written into fresh memory whose rows are padded or transposed.
#include "generators/motif.h"

namespace viewfuzz {

void padded_buffer(Fragment& f) {
  const Shape shape{f.random.between(2, 5), f.random.between(2, 5)};
  const Operand x = f.draw.exactly(f.draw.dtype(is_real_number), shape);
  const std::int64_t padding = f.random.between(0, 3);
  const Operand out =
      f.empty(x.dtype, shape,
              f.random.chance(0.7) ? Shape{shape[1] + padding, 1} : Shape{1, shape[0] + padding});
  f.op("aten::copy_", {out, f.op("aten::mul.Tensor", {x, 2})});
  f.op("aten::detach", {out});
}

}  // namespace viewfuzz
