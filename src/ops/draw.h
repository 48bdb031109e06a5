// The random choices that a table entry's `propose` can make. The generator's Builder implements
// it.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>

#include "ir/program.h"
#include "numeric/number.h"

namespace viewfuzz {

// A value that an op may use. It converts to an Arg.
struct Operand : Ref, Layout {};

struct Axis {
  Operand tensor;
  std::int64_t dim;
  std::int64_t size;
};

using DTypeFilter = bool (*)(DType);
using OperandFilter = std::function<bool(const Layout&)>;

// Thrown when no existing value or new input satisfies a request. The generator then tries another
// op.
struct NoFit {};

class Draw {
 public:
  Draw() = default;
  Draw(const Draw&) = delete;
  Draw& operator=(const Draw&) = delete;
  virtual ~Draw() = default;

  // Uniform, with both ends included.
  virtual std::int64_t between(std::int64_t low, std::int64_t high) = 0;
  virtual bool chance(double probability) = 0;
  virtual DType dtype(DTypeFilter allowed) = 0;

  // A Python number that suits arithmetic on a tensor of this dtype, and is within its range.
  virtual Arg scalar(DType dtype) = 0;

  // An existing value or a new input.
  virtual Operand tensor(DTypeFilter allowed, const OperandFilter& fits) = 0;

  // An existing value, or a new input of this shape.
  virtual Operand tensor_or_new(DTypeFilter allowed, const OperandFilter& fits,
                                const Shape& shape) = 0;

  // A new contiguous input. `fill` is asked for each element in turn, and again for each call.
  virtual Operand filled(DType dtype, const Shape& shape,
                         const std::function<Real(std::int64_t index)>& fill) = 0;

  // A value that broadcasts to the shape of `like`, usually of its dtype.
  virtual Operand broadcastable(const Operand& like, DTypeFilter allowed) = 0;

  // A value that can be written to, usually a view.
  virtual Operand destination(DTypeFilter allowed) = 0;

  // A value with exactly this dtype and shape. A new input holds small integers, so that long sums
  // of it are exact.
  virtual Operand tensor_of(DType dtype, const Shape& shape) = 0;

  // A new integer input with elements from `low` to `high`, all different if `distinct`.
  virtual Operand integers(DType dtype, const Shape& shape, std::int64_t low, std::int64_t high,
                           bool distinct) = 0;

  virtual Layout layout(Ref ref) const = 0;

  // Whether the torch under test passed this probe of src/runtime/probes.py.
  virtual bool target_supports(std::string_view capability) const = 0;

  // Whether the program has dynamic shapes, so that an op should read sizes from `x.shape`.
  virtual bool is_dynamic() const = 0;

  Operand tensor(DTypeFilter allowed = is_any, std::int64_t min_rank = 0) {
    return tensor(allowed, [=](const Layout& x) { return rank(x) >= min_rank; });
  }

  // A 0-dim tensor has dim 0 too, as in torch.
  std::int64_t dim(const Layout& x) { return rank(x) == 0 ? 0 : between(0, rank(x) - 1); }

  template <typename Item>
  Item one_of(std::initializer_list<Item> items) {
    return items.begin()[between(0, std::ssize(items) - 1)];
  }

  // The second operand of a binary op.
  Arg tensor_or_scalar(const Operand& like, DTypeFilter allowed) {
    return chance(0.4) ? scalar(like.dtype) : Arg{broadcastable(like, allowed)};
  }

  // One dim of a tensor, with at least `least` elements along it.
  Axis axis(const Operand& x, std::int64_t least = 0) {
    const std::int64_t chosen = dim(x);
    if (rank(x) == 0 || x.shape[chosen] < least) throw NoFit{};
    return {x, chosen, x.shape[chosen]};
  }

  // One dim of any tensor, with a size of at least 1.
  Axis nonempty_axis() { return axis(tensor(is_any, 1), 1); }

  // A random order of 0 to count - 1.
  Shape permutation(std::int64_t count) {
    Shape order;
    for (std::int64_t i = 0; i < count; ++i) order.insert(order.begin() + between(0, i), i);
    return order;
  }
};

}  // namespace viewfuzz
