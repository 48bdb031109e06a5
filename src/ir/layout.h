// Where a tensor's elements lie in its storage.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "numeric/dtype.h"

namespace viewfuzz {

using Shape = std::vector<std::int64_t>;

struct Layout {
  DType dtype = DType::float32;
  Shape shape;
  Shape strides;            // in elements, never negative
  std::int64_t offset = 0;  // in elements

  bool operator==(const Layout&) const = default;
};

std::int64_t numel(const Shape& shape);
inline std::int64_t rank(const Layout& layout) { return std::ssize(layout.shape); }

// Row-major, at offset 0.
Layout contiguous_layout(DType dtype, const Shape& shape);
bool is_contiguous(const Layout& layout);

// The number of storage elements up to and including the last one that the layout touches.
std::int64_t extent(const Layout& layout);

// The storage position of each element, in row-major order.
std::vector<std::int64_t> positions(const Layout& layout);

// For each element of a tensor of shape `to`, the row-major index of the element that is
// broadcast there from shape `from`.
std::vector<std::int64_t> broadcast_indices(const Shape& from, const Shape& to);

bool overlaps_itself(const Layout& layout);

// Whether two layouts touch a common byte, when their storages start at these byte addresses.
bool share_bytes(const Layout& a, std::int64_t a_address, const Layout& b, std::int64_t b_address);

// "float32[2, 3]"
std::string describe(DType dtype, const Shape& shape);

// The subscript of the `index`th element in row-major order: "[1, 0]", or "" for a 0-dim tensor.
std::string subscript(const Shape& shape, std::int64_t index);

}  // namespace viewfuzz
