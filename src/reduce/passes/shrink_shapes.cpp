// Drops a dim from the inputs, or shrinks one size in all inputs and arguments that have it.
#include <algorithm>
#include <set>

#include "ops/real_sizes.h"
#include "reduce/edit.h"
#include "reduce/reducer.h"

namespace viewfuzz {
namespace {

// `shrink` narrows a layout within its buffer. Dense inputs stay dense.
template <typename Shrink>
Program with_inputs(Program program, Shrink shrink) {
  for (Call& call : program.calls) {
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
      const bool dense = owns_buffer(call, i);
      shrink(call.inputs[i].layout);
      if (dense) make_dense(call, i);
    }
  }
  return pruned(std::move(program));
}

void renumber_dims(Op& op, std::int64_t dropped) {
  const auto renumber = [=](std::int64_t& dim) { dim -= dim > dropped ? 1 : 0; };
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    const ArgType type = parameter_at(op, i).type;
    if (auto* size = std::get_if<Size>(&op.args[i])) renumber(size->dim);
    if (type != ArgType::dim && type != ArgType::dim_list) continue;
    if (auto* dim = std::get_if<std::int64_t>(&op.args[i])) renumber(*dim);
    if (auto* dims = std::get_if<Shape>(&op.args[i])) {
      if (dims->size() > 1) std::erase(*dims, dropped);
      std::for_each(dims->begin(), dims->end(), renumber);
    }
  }
}

// The element that matters may be anywhere, so either end of a dim may be the part to keep.
void narrow(Layout& layout, std::int64_t dim, std::int64_t size, bool keep_end) {
  if (keep_end) layout.offset += (layout.shape[dim] - size) * layout.strides[dim];
  layout.shape[dim] = size;
}

// Dims are lined up from the end, as in broadcasting.
Program without_dim(const Program& program, std::int64_t most_dims, std::int64_t dim,
                    bool keep_end) {
  Program out = with_inputs(program, [=](Layout& layout) {
    const std::int64_t own = dim - (most_dims - rank(layout));
    if (own < 0 || layout.shape[own] == 0) return;
    narrow(layout, own, 1, keep_end);
    layout.shape.erase(layout.shape.begin() + own);
    layout.strides.erase(layout.strides.begin() + own);
  });
  for (Op& op : out.ops) renumber_dims(op, dim);
  return out;
}

Program with_size(const Program& program, std::int64_t from, std::int64_t to, bool keep_end) {
  Program out = with_inputs(program, [=](Layout& layout) {
    for (std::int64_t dim = 0; dim < rank(layout); ++dim) {
      if (layout.shape[dim] == from) narrow(layout, dim, to, keep_end);
    }
  });
  for (Op& op : out.ops) {
    for (std::size_t i = 0; i < op.args.size(); ++i)
      resize_argument(op.args[i], parameter_at(op, i).name, {{from, to}});
  }
  return out;
}

// A reshape that spells out every size would keep its input from shrinking.
Program with_sizes_inferred(Program program) {
  for (Op& op : program.ops) {
    const std::string_view name = base_name(op.schema);
    auto* shape = op.args.size() == 2 ? std::get_if<Shape>(&op.args[1]) : nullptr;
    if ((name == "view" || name == "reshape") && shape != nullptr && !shape->empty() &&
        std::ranges::min(*shape) > 0)
      *std::ranges::max_element(*shape) = -1;
  }
  return program;
}

Program with_buffers_trimmed(Program program) {
  for (Call& call : program.calls) {
    std::vector<std::int64_t> bytes(call.buffers.size());
    std::vector<std::int64_t> unit(call.buffers.size());
    for (const Input& input : call.inputs) {
      const std::size_t buffer = input.buffer;
      const Layout& layout = input.layout;
      bytes[buffer] = std::max(bytes[buffer], extent(layout) * size_of(layout.dtype));
      unit[buffer] =
          std::max({unit[buffer], size_of(layout.dtype), size_of(call.buffers[buffer].dtype)});
    }
    for (std::size_t b = 0; b < bytes.size(); ++b) {
      if (unit[b] > 0) call.buffers[b].data.resize((bytes[b] + unit[b] - 1) / unit[b] * unit[b]);
    }
  }
  return program;
}

}  // namespace

Candidates shrink_shapes(const Program& program) {
  std::int64_t most_dims = 0;
  std::set<std::int64_t, std::greater<>> sizes;
  for (const Call& call : program.calls) {
    for (const Input& input : call.inputs) {
      most_dims = std::max(most_dims, rank(input.layout));
      sizes.insert(input.layout.shape.begin(), input.layout.shape.end());
    }
  }
  // A constant has sizes that no input need have.
  for (const Op& op : program.ops) {
    const auto* shape = op.args.empty() ? nullptr : std::get_if<Shape>(&op.args.front());
    if (shape != nullptr) sizes.insert(shape->begin(), shape->end());
  }
  Candidates candidates;
  for (std::int64_t dim = 0; most_dims > 1 && dim < most_dims; ++dim) {
    candidates.push_back(without_dim(program, most_dims, dim, false));
    if (*sizes.begin() == 2) candidates.push_back(without_dim(program, most_dims, dim, true));
  }
  // Not down to 1: a reader would take a size of 1 for part of the bug.
  for (const std::int64_t size : sizes) {
    if (size <= 2) continue;
    const std::int64_t half = (size + 1) / 2;
    for (const std::int64_t smaller : std::set<std::int64_t>{2, 4, half}) {
      if (smaller < size) candidates.push_back(with_size(program, size, smaller, false));
    }
    candidates.push_back(with_size(program, size, half, true));
  }
  if (Program inferred = with_sizes_inferred(program); inferred != program) {
    for (Program& smaller : shrink_shapes(inferred)) candidates.push_back(std::move(smaller));
  }
  candidates.push_back(with_buffers_trimmed(program));
  return candidates;
}

}  // namespace viewfuzz
