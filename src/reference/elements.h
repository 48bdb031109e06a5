// A tensor's elements as envelopes: reading, converting and writing them through shadow memory.
#pragma once

#include "numeric/tape.h"
#include "reference/aten.h"
#include "reference/shadow.h"

namespace viewfuzz {

// torch promises the sign of a zero and the wrapping of signed integers only as a best effort. The
// strict reading holds a compiler to them and the lenient one does not, so a result that only the
// strict reading rejects is of low severity.
enum class Strictness : std::uint8_t { strict, lenient };

// What the reference knows of one storage.
struct Memory {
  std::vector<Cell> cells;
  std::vector<Tape::Node> nodes;  // by the first byte of each number; empty without gradients
};

class Elements {
 public:
  Elements(const aten::Tensor& tensor, Memory& memory, Shadow& shadow, Strictness strictness);

  std::size_t size() const { return positions_.size(); }
  DType dtype() const { return tensor_->layout.dtype; }
  const Shape& shape() const { return tensor_->layout.shape; }

  // With the conj and neg bits applied. A real element has a zero imaginary part.
  ComplexInterval load(std::size_t index) const;

  void store(std::size_t index, const ComplexInterval& value);

  // Takes the element that LibTorch computed as exact.
  void store_eager_value(std::size_t index);

  // Copies an element, casting it if the dtypes differ.
  void assign(std::size_t index, const Elements& source, std::size_t source_index);

  // Forgets what a copy of the element may lose: the bits of a NaN and, leniently, a zero's sign.
  void forget_unpromised_bits(std::size_t index);

  // Whether LibTorch's own result lies inside the envelope.
  bool contains_eager_value(std::size_t index) const;

  // What LibTorch computed, with the conj and neg bits applied.
  Real eager_value(std::size_t index, std::size_t part) const;

  Bound bound(std::size_t index, std::size_t part) const;

  // An edge to a number as this tensor sees it. It leads nowhere if autograd does not track the
  // tensor.
  Tape::Edge edge(std::size_t index, std::size_t part, const Interval& slope) const;

  // Adds a node to the tape for a number that was just stored.
  void record(Tape& tape, std::size_t index, std::size_t part, std::vector<Tape::Edge> edges);

 private:
  std::size_t byte_of(std::size_t index, std::size_t part) const;
  Cells cells_of(std::size_t index, std::size_t part) const;
  std::uint64_t eager_bits(std::size_t index, std::size_t part) const;
  bool is_negated(std::size_t part) const { return tensor_->neg != (tensor_->conj && part == 1); }
  Interval loosened(const Interval& range) const;

  const aten::Tensor* tensor_;
  Memory* memory_;
  Shadow* shadow_;
  Strictness strictness_;
  DType part_;
  bool tracked_;
  std::vector<std::int64_t> positions_;
};

// What a cast may give. A cast between floats need not round, since compilers drop such casts.
ComplexInterval convert(const ComplexInterval& value, DType from, DType to);

// A Python number as an operand in `dtype`. In a float dtype it spans its double value and its
// rounded one.
ComplexInterval scalar_operand(const Arg& scalar, DType dtype);

}  // namespace viewfuzz
