// A thin wrapper around LibTorch. Only aten.cpp includes its headers, which are slow to compile.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "ir/program.h"

namespace viewfuzz::aten {

// A CPU tensor. Copies refer to the same one.
struct Tensor {
  std::shared_ptr<const void> handle;
  Layout layout;
  const void* storage_id = nullptr;  // equal for tensors that share a storage
  std::span<std::uint8_t> storage;
  bool conj = false;  // torch's conj and neg bits: values are read conjugated, or negated
  bool neg = false;
};

using Lookup = std::function<const Tensor&(Ref)>;

// A contiguous tensor holding a copy of `data`.
Tensor from_bytes(DType dtype, const Shape& shape, std::span<const std::uint8_t> data);

// A tensor on the meta device: it has a layout and no memory.
Tensor meta_tensor(const Layout& layout);

// A view of the storage of a flat tensor.
Tensor view_of(const Tensor& base, const Layout& layout);

// The same, with the input's conj and neg bits, and as an autograd leaf if it requires grad.
Tensor input_of(const Tensor& base, const Input& input);

// The tensor as it is now, after an op that changed its shape or strides in place.
Tensor refreshed(const Tensor& tensor);
void set_layout(const Tensor& tensor, const Layout& layout);

bool requires_grad(const Tensor& tensor);

// Runs autograd, and returns a contiguous gradient for each leaf. Throws InvalidProgram with
// torch's reason if it refuses.
std::vector<Tensor> gradients(const std::vector<Tensor>& outputs,
                              const std::vector<Tensor>& tangents,
                              const std::vector<Tensor>& leaves);

// Whether autograd can go from these tensors back to the leaves. It keeps the graph.
bool is_differentiable(const std::vector<Tensor>& roots, const std::vector<Tensor>& leaves);

// Calls the op through the dispatcher by schema name, and returns all of its results. No argument
// may be a Size. Throws InvalidProgram with torch's reason if it refuses.
std::vector<Tensor> call(const Op& op, const Lookup& lookup);

// What LibTorch's tags say of an op.
struct Tags {
  bool pointwise = false;
  bool random = false;
  bool view = false;  // by its schema, the result may share an argument's memory without a write
  bool may_name_a_file = false;  // it takes a string that is no known mode or message
};
Tags tags_of(const Op& op);

// Of an in-place op. Many lack the tag that their functional form has.
bool writes_pointwise(const Op& op);

// What the schema calls the argument at this position.
const std::string& parameter_name(const Op& op, std::size_t position);

// Whether the schema takes a number to compute with, not a size or a dim, at this position.
bool takes_value_at(const Op& op, std::size_t position);

// Whether the schema takes a tensor of indices at this position.
bool takes_index_at(const Op& op, std::size_t position);

// The dtype that torch's type promotion gives to the op's tensors and numbers.
DType promoted_dtype(const Op& op, const Lookup& lookup);

// fork(), at a time when no other thread is inside LibTorch and may hold its locks. The child
// can run ops without writing to any file.
pid_t fork_between_ops();

// From now on, tensors are allocated between guard pages.
void guard_new_tensors();

// The LibTorch release that this binary was built with.
std::string version();

}  // namespace viewfuzz::aten
