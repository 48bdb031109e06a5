#include "ops/real_sizes.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "ir/limits.h"
#include "ops/op_table.h"

namespace viewfuzz {

std::int64_t at_real_sizes(std::int64_t size, const RealSizes& sizes) {
  const auto found = sizes.find(size);
  return found == sizes.end() ? size : found->second;
}

Shape at_real_sizes(Shape shape, const RealSizes& sizes) {
  for (std::int64_t& size : shape) size = at_real_sizes(size, sizes);
  return shape;
}

Layout at_real_sizes(const Layout& layout, const RealSizes& sizes) {
  Layout real = layout;
  real.shape = at_real_sizes(layout.shape, sizes);
  std::vector<std::size_t> innermost_first(layout.shape.size());
  std::iota(innermost_first.rbegin(), innermost_first.rend(), 0);
  std::ranges::stable_sort(innermost_first, {},
                           [&](std::size_t dim) { return layout.strides[dim]; });
  std::int64_t span = 1;
  std::int64_t real_span = 1;
  for (const std::size_t dim : innermost_first) {
    if (layout.strides[dim] == 0) continue;
    real.strides[dim] = real_span + std::max<std::int64_t>(layout.strides[dim] - span, 0);
    span = layout.strides[dim] * std::max<std::int64_t>(layout.shape[dim], 1);
    real_span = real.strides[dim] * std::max<std::int64_t>(real.shape[dim], 1);
  }
  return real;
}

void resize_argument(Arg& arg, std::string_view parameter, const RealSizes& sizes) {
  auto* shape = std::get_if<Shape>(&arg);
  if (shape != nullptr && (parameter == "size" || parameter.ends_with("shape")))
    *shape = at_real_sizes(*shape, sizes);
  auto* size = std::get_if<std::int64_t>(&arg);
  if (size != nullptr && (parameter == "end" || parameter == "length"))
    *size = at_real_sizes(*size, sizes);
}

Program at_real_sizes(Program program) {
  const RealSizes sizes = std::exchange(program.compile.real_sizes, {});
  if (sizes.empty()) return program;
  for (Op& op : program.ops) {
    const Parameters& parameters = op_info(op).parameters;
    for (std::size_t i = 0; i < std::min(op.args.size(), parameters.size()); ++i)
      resize_argument(op.args[i], parameters[i].name, sizes);
  }
  for (Input& input : program.calls.front().inputs)
    input.layout = at_real_sizes(input.layout, sizes);
  return program;
}

void check_real_sizes(const Program& program) {
  const RealSizes& sizes = program.compile.real_sizes;
  if (sizes.empty()) return;
  const auto require = [](bool holds, std::string_view needs) {
    if (!holds) throw InvalidProgram(cat("a program with real_sizes needs ", needs));
  };
  require(program.calls.size() == 1 && !program.compile.disk_cache, "one call, and no disk cache");
  for (const auto& [small, real] : sizes)
    require(small >= 2 && real > small, "small sizes from 2 up, and a larger one for each");
  const Call& call = program.calls.front();
  require(call.buffers.size() == call.inputs.size(), "a buffer for each input");
  std::set<std::size_t> buffers;
  for (const Input& input : call.inputs) {
    const Layout& layout = input.layout;
    require(buffers.insert(input.buffer).second, "a buffer for each input");
    require(!input.conj && !input.neg && !input.quantized &&
                layout.dtype == call.buffers[input.buffer].dtype,
            "plain inputs in their buffers' dtypes");
    // In doubles, since the product need not fit an integer.
    double elements = 1;
    for (const std::int64_t size : at_real_sizes(layout.shape, sizes))
      elements *= static_cast<double>(std::max<std::int64_t>(size, 1));
    require(elements <= static_cast<double>(kMaxRealElements),
            cat("inputs of at most ", kMaxRealElements, " elements"));
  }
}

}  // namespace viewfuzz
