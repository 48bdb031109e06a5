#include "ir/layout.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/text.h"

namespace viewfuzz {

std::int64_t numel(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

Layout contiguous_layout(DType dtype, const Shape& shape) {
  Layout layout{dtype, shape, Shape(shape.size()), 0};
  std::int64_t stride = 1;
  for (std::size_t dim = shape.size(); dim-- > 0;) {
    layout.strides[dim] = stride;
    stride *= std::max<std::int64_t>(shape[dim], 1);
  }
  return layout;
}

bool is_contiguous(const Layout& layout) {
  return layout.strides == contiguous_layout(layout.dtype, layout.shape).strides;
}

std::int64_t extent(const Layout& layout) {
  if (numel(layout.shape) == 0) return layout.offset;
  std::int64_t last = layout.offset;
  for (std::size_t dim = 0; dim < layout.shape.size(); ++dim) {
    last += (layout.shape[dim] - 1) * layout.strides[dim];
  }
  return last + 1;
}

std::vector<std::int64_t> positions(const Layout& layout) {
  if (numel(layout.shape) == 0) return {};
  std::vector<std::int64_t> out{layout.offset};
  out.reserve(numel(layout.shape));
  for (std::size_t dim = layout.shape.size(); dim-- > 0;) {
    const std::size_t block = out.size();
    for (std::int64_t step = 1; step < layout.shape[dim]; ++step) {
      for (std::size_t i = 0; i < block; ++i) out.push_back(out[i] + step * layout.strides[dim]);
    }
  }
  return out;
}

std::vector<std::int64_t> broadcast_indices(const Shape& from, const Shape& to) {
  const Shape strides = contiguous_layout(DType::int64, from).strides;
  Layout expanded{DType::int64, to, Shape(to.size()), 0};
  for (std::size_t back = 1; back <= std::min(from.size(), to.size()); ++back) {
    const std::size_t dim = from.size() - back;
    if (from[dim] != 1) expanded.strides[to.size() - back] = strides[dim];
  }
  return positions(expanded);
}

bool overlaps_itself(const Layout& layout) {
  std::vector<std::int64_t> all = positions(layout);
  std::sort(all.begin(), all.end());
  return std::adjacent_find(all.begin(), all.end()) != all.end();
}

bool share_bytes(const Layout& a, std::int64_t a_address, const Layout& b, std::int64_t b_address) {
  const std::int64_t a_size = size_of(a.dtype);
  const std::int64_t b_size = size_of(b.dtype);
  if (a_address + extent(a) * a_size <= b_address + b.offset * b_size ||
      b_address + extent(b) * b_size <= a_address + a.offset * a_size) {
    return false;
  }
  std::vector<std::int64_t> starts = positions(a);
  for (std::int64_t& start : starts) start = a_address + start * a_size;
  std::sort(starts.begin(), starts.end());
  const std::vector<std::int64_t> others = positions(b);
  return std::any_of(others.begin(), others.end(), [&](std::int64_t position) {
    const std::int64_t start = b_address + position * b_size;
    const auto next = std::upper_bound(starts.begin(), starts.end(), start - a_size);
    return next != starts.end() && *next < start + b_size;
  });
}

std::string describe(DType dtype, const Shape& shape) {
  return cat(name_of(dtype), '[', join(shape, ", "), ']');
}

std::string subscript(const Shape& shape, std::int64_t index) {
  if (shape.empty()) return "";
  Shape coordinates(shape.size());
  for (std::size_t dim = shape.size(); dim-- > 0;) {
    coordinates[dim] = index % shape[dim];
    index /= shape[dim];
  }
  return cat('[', join(coordinates, ", "), ']');
}

}  // namespace viewfuzz
