#include "reference/aten.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ScalarOps.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/TypeProperties.h>
#include <ATen/ops/_neg_view.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros.h>
#include <c10/core/CPUAllocator.h>
#include <sys/mman.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/version.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include "base/error.h"
#include "isolation/guard_pages.h"

namespace viewfuzz::aten {
namespace {

// In the order of DType.
constexpr std::array kScalarTypes{
    at::kBool,          at::kByte,          at::kChar,     at::kShort,  at::kInt,
    at::kLong,          at::kHalf,          at::kBFloat16, at::kFloat,  at::kDouble,
    at::kComplexFloat,  at::kComplexDouble, at::kUInt16,   at::kUInt32, at::kUInt64,
    at::kFloat8_e4m3fn, at::kFloat8_e5m2};

at::ScalarType to_torch(DType dtype) { return kScalarTypes.at(static_cast<std::size_t>(dtype)); }

DType from_torch(at::ScalarType type) {
  const auto* found = std::find(kScalarTypes.begin(), kScalarTypes.end(), type);
  if (found == kScalarTypes.end())
    throw InvalidProgram(cat("the dtype ", type, " is not supported"));
  return static_cast<DType>(found - kScalarTypes.begin());
}

InvalidProgram too_large() {
  return InvalidProgram{cat("a result has more than ", kMaxElements, " elements")};
}

// Ops that the generator tries and then rejects would otherwise print warnings.
struct IgnoreWarnings : c10::WarningHandler {
  void process(const c10::Warning& /*warning*/) override {}
};

std::mutex running_an_op;
std::mutex finding_an_op;
bool guards_tensors = false;

void release(void* block) {
  if (!guards_tensors || !free_guarded(block)) c10::GetDefaultCPUAllocator()->raw_deleter()(block);
}

// Refuses a result that is too large before its memory is touched.
class CappedAllocator final : public c10::Allocator {
 public:
  c10::DataPtr allocate(std::size_t bytes) override {
    if (bytes > static_cast<std::size_t>(kMaxElements * size_of(DType::complex128)))
      throw too_large();
    if (void* block = guards_tensors && bytes > 0 ? allocate_guarded(bytes) : nullptr)
      return {block, block, release, c10::kCPU};
    try {
      return c10::GetDefaultCPUAllocator()->allocate(bytes);
    } catch (const c10::Error&) {
      throw std::bad_alloc();
    }
  }
  // Some kernels allocate through raw pointers.
  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

const at::Tensor& unwrap(const Tensor& tensor) {
  return *static_cast<const at::Tensor*>(tensor.handle.get());
}

// Internal ops such as _reshape_alias do not check the sizes and strides that they are given.
bool lies_in_its_storage(const at::Tensor& tensor) {
  if (tensor.numel() == 0) return true;
  const auto room = static_cast<std::int64_t>(tensor.storage().nbytes() / tensor.itemsize());
  std::int64_t last = tensor.storage_offset();
  for (std::int64_t dim = 0; dim < tensor.dim() && last >= 0 && last < room; ++dim) {
    if (tensor.size(dim) == 1) continue;
    if (tensor.size(dim) < 0 || tensor.stride(dim) < 0 || tensor.stride(dim) > room) return false;
    last += (tensor.size(dim) - 1) * tensor.stride(dim);
  }
  return last >= 0 && last < room;
}

Tensor wrap(const at::Tensor& tensor) {
  if (tensor.numel() > kMaxElements) throw too_large();
  const c10::Storage& storage = tensor.storage();
  return {std::make_shared<const at::Tensor>(tensor),
          {from_torch(tensor.scalar_type()), tensor.sizes().vec(), tensor.strides().vec(),
           tensor.storage_offset()},
          storage.unsafeGetStorageImpl(),
          {static_cast<std::uint8_t*>(storage.mutable_data()), storage.nbytes()},
          tensor.is_conj(),
          tensor.is_neg()};
}

void set_up_libtorch() {
  static std::once_flag once;
  std::call_once(once, [] {
    // This process forks, which LibTorch's thread pool would not survive.
    at::set_num_threads(1);
    // oneDNN's kernels vary with the processor, and some crash on valid convolutions.
    at::globalContext().setUserEnabledMkldnn(false);
    static CappedAllocator allocator;
    c10::SetCPUAllocator(&allocator, /*priority=*/1);
  });
}

// LLVM's OpenMP, which conda's LibTorch has, starts afresh in a fork. It forgets the number of
// threads, and at its first use it writes a file that only a clean exit removes.
void restart_openmp() {
  at::set_num_threads(1);
  at::get_num_threads();
  shm_unlink(cat("/__KMP_REGISTERED_LIB_", getpid(), '_', getuid()).c_str());
}

const std::optional<c10::OperatorHandle>& operator_if_any(const std::string& schema) {
  set_up_libtorch();
  const std::lock_guard lock(finding_an_op);
  static std::unordered_map<std::string, std::optional<c10::OperatorHandle>> known;
  if (const auto found = known.find(schema); found != known.end()) return found->second;
  const std::size_t dot = schema.find('.');
  return known[schema] = c10::Dispatcher::singleton().findSchema(
             {schema.substr(0, dot), dot == std::string::npos ? "" : schema.substr(dot + 1)});
}

const c10::OperatorHandle& find_operator(const std::string& schema) {
  const std::optional<c10::OperatorHandle>& handle = operator_if_any(schema);
  if (!handle) throw InvalidProgram(cat("LibTorch has no op ", schema));
  return *handle;
}

c10::TypeKind parameter_kind(const Op& op, std::size_t position) {
  c10::TypePtr type = find_operator(op.schema).schema().arguments().at(position).type();
  if (const auto optional = type->cast<c10::OptionalType>()) type = optional->getElementType();
  return type->kind();
}

struct Boxer {
  const Lookup& lookup;

  c10::IValue operator()(None /*none*/) const { return {}; }
  c10::IValue operator()(Ref ref) const { return unwrap(lookup(ref)); }
  c10::IValue operator()(const std::vector<Ref>& refs) const {
    c10::List<at::Tensor> list;
    for (const Ref ref : refs) list.push_back(unwrap(lookup(ref)));
    return list;
  }
  c10::IValue operator()(const Indices& indices) const {
    c10::List<std::optional<at::Tensor>> list;
    for (const std::optional<Ref>& index : indices)
      list.push_back(index ? std::optional(unwrap(lookup(*index))) : std::nullopt);
    return list;
  }
  c10::IValue operator()(std::complex<double> z) const { return c10::complex<double>(z); }
  c10::IValue operator()(DType dtype) const { return to_torch(dtype); }
  c10::IValue operator()(const Size& /*size*/) const {
    throw std::logic_error("a size was not resolved");
  }
  c10::IValue operator()(const Sizes& /*sizes*/) const { return (*this)(Size{}); }
  template <typename Plain>
  c10::IValue operator()(const Plain& value) const {
    return value;
  }
};

// Python passes a number where a tensor is expected as a wrapped number, which promotes weakly.
c10::IValue as_tensor(const c10::IValue& value) {
  return value.isScalar() ? at::native::wrapped_scalar_tensor(value.toScalar()) : value;
}

c10::MemoryFormat memory_format_named(const std::string& name) {
  if (name == "preserve_format") return c10::MemoryFormat::Preserve;
  if (name == "contiguous_format") return c10::MemoryFormat::Contiguous;
  if (name == "channels_last") return c10::MemoryFormat::ChannelsLast;
  if (name == "channels_last_3d") return c10::MemoryFormat::ChannelsLast3d;
  throw InvalidProgram(cat("there is no memory format \"", one_line(name), '"'));
}

c10::IValue box(const Op& op, std::size_t position, const Lookup& lookup) {
  const Arg& arg = op.args[position];
  const std::string& name = parameter_name(op, position);
  if (name == "device") return c10::Device(c10::kCPU);
  if (const auto* text = std::get_if<std::string>(&arg); text != nullptr && name == "memory_format")
    return memory_format_named(*text);
  c10::IValue value = std::visit(Boxer{lookup}, arg);
  // A dtype is an integer to the dispatcher, so its type check cannot tell the two apart.
  const bool wants_dtype = name.ends_with("dtype");
  if (wants_dtype != std::holds_alternative<DType>(arg) && !value.isNone()) {
    throw InvalidProgram(cat(op.schema, ": argument ", position, " (", name,
                             wants_dtype ? ") must be a dtype" : ") cannot be a dtype"));
  }
  return parameter_kind(op, position) == c10::TypeKind::TensorType ? as_tensor(value) : value;
}

// A string argument could be a file name, unless its parameter is one of these.
bool takes_free_text(const c10::Argument& parameter) {
  constexpr std::array<std::string_view, 20> known{
      "UPLO",          "activation", "algorithm", "api_name",      "approximate",  "assert_msg",
      "driver",        "equation",   "indexing",  "interpolation", "mode",         "norm",
      "ord",           "p",          "pad_mode",  "padding",       "padding_side", "reduce",
      "rounding_mode", "side"};
  return parameter.type()->str().starts_with("str") &&
         std::ranges::count(known, parameter.name()) == 0;
}

template <typename Action>
auto translating_errors(std::string_view what, Action action) {
  const std::lock_guard lock(running_an_op);
  static IgnoreWarnings quiet;
  const c10::WarningUtils::WarningHandlerGuard guard(&quiet);
  try {
    return action();
  } catch (const c10::Error& error) {
    throw InvalidProgram(cat(what, ": ", one_line(error.what_without_backtrace())));
  } catch (const InvalidProgram&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw InvalidProgram(cat(what, ": ", one_line(error.what())));
  }
}

std::vector<at::Tensor> unwrapped(const std::vector<Tensor>& tensors) {
  std::vector<at::Tensor> list(tensors.size());
  std::transform(tensors.begin(), tensors.end(), list.begin(), unwrap);
  return list;
}

}  // namespace

Tensor from_bytes(DType dtype, const Shape& shape, std::span<const std::uint8_t> data) {
  const at::Tensor tensor = at::empty(shape, at::dtype(to_torch(dtype)));
  if (!data.empty()) std::memcpy(tensor.mutable_data_ptr(), data.data(), data.size());
  return wrap(tensor);
}

Tensor meta_tensor(const Layout& layout) {
  return wrap(at::empty({extent(layout)}, at::dtype(to_torch(layout.dtype)).device(at::kMeta))
                  .as_strided(layout.shape, layout.strides, layout.offset));
}

Tensor view_of(const Tensor& base, const Layout& layout) {
  at::Tensor view = at::empty({0}, at::dtype(to_torch(layout.dtype)));
  return wrap(view.set_(unwrap(base).storage(), layout.offset, layout.shape, layout.strides));
}

Tensor input_of(const Tensor& base, const Input& input) {
  at::Tensor view = unwrap(view_of(base, input.layout));
  if (input.conj) view = view.conj();
  if (input.neg) view = at::_neg_view(view);
  return wrap(view.requires_grad_(input.requires_grad));
}

Tensor refreshed(const Tensor& tensor) { return wrap(unwrap(tensor)); }

void set_layout(const Tensor& tensor, const Layout& layout) {
  unwrap(tensor).unsafeGetTensorImpl()->set_sizes_and_strides(
      c10::IntArrayRef(layout.shape), c10::IntArrayRef(layout.strides), layout.offset);
}

bool requires_grad(const Tensor& tensor) { return unwrap(tensor).requires_grad(); }

std::vector<Tensor> gradients(const std::vector<Tensor>& outputs,
                              const std::vector<Tensor>& tangents,
                              const std::vector<Tensor>& leaves) {
  return translating_errors("the backward pass", [&] {
    std::vector<at::Tensor> found(leaves.size());
    if (!outputs.empty()) {
      found = torch::autograd::grad(unwrapped(outputs), unwrapped(leaves), unwrapped(tangents),
                                    false, false, /*allow_unused=*/true);
    }
    std::vector<Tensor> results;
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const at::Tensor dense =
          at::zeros(leaves[i].layout.shape, at::dtype(to_torch(leaves[i].layout.dtype)));
      results.push_back(wrap(found[i].defined() ? dense.copy_(found[i]) : dense));
    }
    return results;
  });
}

bool is_differentiable(const std::vector<Tensor>& roots, const std::vector<Tensor>& leaves) {
  try {
    translating_errors("the backward pass", [&] {
      std::vector<at::Tensor> tangents = unwrapped(roots);
      for (at::Tensor& tangent : tangents) tangent = at::ones_like(tangent);
      return torch::autograd::grad(unwrapped(roots), unwrapped(leaves), tangents,
                                   /*retain_graph=*/true, false, /*allow_unused=*/true);
    });
  } catch (const InvalidProgram&) {
    return false;
  }
  return true;
}

std::vector<Tensor> call(const Op& op, const Lookup& lookup) {
  return translating_errors(op.schema, [&] {
    const c10::OperatorHandle& handle = find_operator(op.schema);
    if (op.args.size() > handle.schema().arguments().size())
      throw InvalidProgram(cat(op.schema, " has too many arguments"));
    std::vector<c10::IValue> stack;
    for (std::size_t i = 0; i < op.args.size(); ++i) stack.push_back(box(op, i, lookup));
    handle.schema().checkAndNormalizeInputs(stack);
    handle.callBoxed(stack);
    std::vector<Tensor> results;
    for (const c10::IValue& result : stack) {
      if (result.isTensor()) {
        // Some ops leave out results that their arguments did not ask for.
        results.push_back(wrap(result.toTensor().defined() ? result.toTensor() : at::empty({0})));
        continue;
      }
      if (!result.isTensorList()) throw InvalidProgram(cat(op.schema, " does not return tensors"));
      for (const at::Tensor& tensor : result.toTensorVector()) results.push_back(wrap(tensor));
    }
    for (const Tensor& result : results) {
      if (op.pass_through && !lies_in_its_storage(unwrap(result)))
        throw UndefinedBehaviour(cat(op.schema, " gives a view that reaches outside its storage"));
    }
    return results;
  });
}

Tags tags_of(const Op& op) {
  const c10::OperatorHandle& handle = find_operator(op.schema);
  const std::vector<c10::Argument>& results = handle.schema().returns();
  const c10::AliasInfo* alias = results.empty() ? nullptr : results.front().alias_info();
  return {handle.hasTag(at::Tag::pointwise), handle.hasTag(at::Tag::nondeterministic_seeded),
          alias != nullptr && !alias->isWrite(),
          std::ranges::any_of(handle.schema().arguments(), takes_free_text)};
}

bool writes_pointwise(const Op& op) {
  const std::string name = op.schema.substr(0, op.schema.rfind('_', op.schema.find('.')));
  return tags_of(op).pointwise ||
         std::ranges::any_of(std::array{"", ".Tensor", ".Scalar"}, [&](const char* overload) {
           const auto& handle = operator_if_any(name + overload);
           return handle && handle->hasTag(at::Tag::pointwise);
         });
}

const std::string& parameter_name(const Op& op, std::size_t position) {
  return find_operator(op.schema).schema().arguments().at(position).name();
}

bool takes_value_at(const Op& op, std::size_t position) {
  const c10::TypeKind kind = parameter_kind(op, position);
  return kind == c10::TypeKind::NumberType || kind == c10::TypeKind::TensorType;
}

bool takes_index_at(const Op& op, std::size_t position) {
  return parameter_name(op, position) == "index" &&
         parameter_kind(op, position) == c10::TypeKind::TensorType;
}

DType promoted_dtype(const Op& op, const Lookup& lookup) {
  return translating_errors(op.schema, [&] {
    at::native::ResultTypeState state;
    for (std::size_t i = 0; i < op.args.size(); ++i) {
      if (!takes_value_at(op, i) || op.args[i] == Arg{}) continue;
      const c10::IValue value = as_tensor(std::visit(Boxer{lookup}, op.args[i]));
      state = at::native::update_result_type_state(value.toTensor(), state);
    }
    return from_torch(at::native::result_type(state));
  });
}

pid_t fork_between_ops() {
  set_up_libtorch();
  const std::scoped_lock lock(running_an_op, finding_an_op);
  const pid_t pid = fork();
  if (pid == 0) restart_openmp();
  return pid;
}

void guard_new_tensors() { guards_tensors = true; }

std::string version() { return TORCH_VERSION; }

}  // namespace viewfuzz::aten
