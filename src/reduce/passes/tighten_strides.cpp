// For an input that cannot be made contiguous: the smallest strides in the same order, so that its
// buffer is little more than its elements.
#include <algorithm>
#include <numeric>

#include "reduce/reducer.h"

namespace viewfuzz {
namespace {

// Where the layout skips elements, the result skips `gap` of them.
Layout tightened(Layout layout, std::int64_t gap) {
  Shape order(layout.shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
    return layout.strides[a] < layout.strides[b];
  });
  std::int64_t old_span = 1;
  std::int64_t span = 1;
  for (const std::int64_t dim : order) {
    std::int64_t& stride = layout.strides[dim];
    if (stride == 0) continue;
    const bool skips = stride > old_span;
    old_span = stride * layout.shape[dim];
    stride = span + (skips ? gap : 0);
    span = stride * layout.shape[dim];
  }
  layout.offset = std::min(layout.offset, gap);
  return layout;
}

// Returns whether the input's buffer got smaller.
bool tighten(Call& call, std::size_t index, std::int64_t gap) {
  Input& input = call.inputs[index];
  const auto shares = [&](const Input& other) { return other.buffer == input.buffer; };
  if (std::count_if(call.inputs.begin(), call.inputs.end(), shares) > 1) return false;
  const Layout layout = tightened(input.layout, gap);
  if (numel(layout.shape) == 0 || extent(layout) >= extent(input.layout)) return false;

  const std::int64_t size = size_of(layout.dtype);
  const std::vector<std::int64_t> from = positions(input.layout);
  const std::vector<std::int64_t> to = positions(layout);
  Buffer& buffer = call.buffers[input.buffer];
  Bytes data(extent(layout) * size);
  for (std::size_t i = 0; i < to.size(); ++i)
    std::copy_n(buffer.data.begin() + from[i] * size, size, data.begin() + to[i] * size);
  buffer = {layout.dtype, std::move(data)};
  input.layout = layout;
  return true;
}

}  // namespace

Candidates tighten_strides(const Program& program) {
  Candidates candidates;
  for (std::size_t i = 0; i < program.calls.front().inputs.size(); ++i) {
    for (const std::int64_t gap : {0, 1}) {
      Program candidate = program;
      bool is_smaller = false;
      for (Call& call : candidate.calls) is_smaller = tighten(call, i, gap) || is_smaller;
      if (is_smaller) candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

}  // namespace viewfuzz
