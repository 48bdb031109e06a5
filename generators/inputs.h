// Shapes, layouts and data for a program's inputs, and numbers for its ops.
#pragma once

#include <functional>
#include <optional>

#include "generators/random.h"
#include "ir/program.h"
#include "numeric/number.h"

namespace viewfuzz {

// The most elements of any tensor, except in programs that are meant to be large.
inline constexpr std::int64_t kMostUsualElements = 2500;

// Mostly small. Sizes include 0, 1, odd lengths and lengths past a vector block.
Shape random_shape(Random& random);

// Enough to split a reduction, or to span many GPU blocks.
Shape random_large_shape(Random& random);

struct Placement {
  Layout layout;
  std::int64_t buffer_elements = 0;
};

// A layout in a buffer of its own: contiguous, offset, stepped, transposed or expanded.
Placement random_placement(Random& random, DType dtype, const Shape& shape);

// A layout inside an existing buffer, if the tensor fits there.
std::optional<Layout> random_overlap(Random& random, DType dtype, const Shape& shape,
                                     const Buffer& buffer);

// Values that tell elements apart, and mostly keep arithmetic exact.
Buffer random_buffer(Random& random, DType dtype, std::int64_t elements);

// Gives the `index`th real number of a buffer.
using Fill = std::function<Real(Random&, std::int64_t index)>;

// A large buffer repeats itself, which keeps programs and repros short.
Buffer filled_buffer(Random& random, DType dtype, std::int64_t elements, const Fill& fill);

// Integers from -2 to 3.
Fill small_numbers(DType dtype);

// Any bytes, so NaNs too.
Buffer random_bytes(Random& random, DType dtype, std::int64_t elements);

// A Python number for arithmetic with a tensor of this dtype, within the dtype's range.
Arg random_scalar(Random& random, DType dtype);

}  // namespace viewfuzz
