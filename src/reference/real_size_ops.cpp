#include "reference/real_size_ops.h"

#include <algorithm>

#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

// By their names, which in-place variants share. `split` is missing because the number of its
// results grows with a size, and tracing a million takes minutes.
constexpr std::string_view kMoving =
    " slice select narrow chunk transpose permute view reshape flatten unsqueeze squeeze "
    "expand diagonal clone contiguous to cat stack flip roll repeat constant_pad_nd triu tril "
    "repeat_interleave channels_last copy fill zero set_slice set_item slice_scatter "
    "select_scatter full_like zeros_like where masked_fill ";
constexpr std::string_view kSmooth =
    " add sub rsub mul div neg add_scaled sub_scaled addcmul addcdiv lerp sqrt rsqrt exp tanh "
    "sigmoid gelu silu sum mean cumsum var std var_mean softmax log_softmax logsumexp layer_norm "
    "rms_norm mse_loss matmul mm bmm addmm linear ";
// Their gradients jump at ties, of which whole numbers have many.
constexpr std::string_view kChoosing =
    " maximum minimum relu clamp clamp_min clamp_max amax amin max min argmax argmin any all "
    "cummax cummin eq ne lt le gt ge logical_not logical_and logical_xor bitwise_and bitwise_or "
    "bitwise_xor bitwise_not ";

bool is_among(std::string_view names, const Op& op) {
  std::string_view name = base_name(op.schema);
  if (name.ends_with('_')) name.remove_suffix(1);
  return !op.pass_through && !op.user && names.find(cat(' ', name, ' ')) != std::string_view::npos;
}

bool is_usual(DType dtype) {
  return !is_complex(dtype) && !is_storage_only(dtype) && dtype != DType::float64;
}

// Unsigned integers wrap, and 64 bits hold any sum.
bool may_overflow(DType dtype) {
  return is_integer(dtype) && info(dtype).is_signed && dtype != DType::int64;
}

}  // namespace

void require_suits_real_sizes(const Program& program, std::size_t index, const Op& op,
                              const Interpreter& state) {
  const auto refuse_if = [&](bool holds, std::string_view why) {
    if (holds) throw InvalidProgram(cat(op.schema, " cannot be judged at real sizes", why));
  };
  const bool is_smooth = is_among(kSmooth, op) && op.schema != "aten::div.Tensor_mode";
  const bool is_choosing = is_among(kChoosing, op);
  refuse_if(!is_smooth && !is_choosing && !is_among(kMoving, op), "");
  refuse_if(op_info(op).rule.kind == Rule::Kind::metadata, "");

  const std::vector<Ref> refs = operands(op);
  const ValueInfo result = state.describe(writes(op) ? refs.front() : op_ref(index));
  const DType dtype = result.layout.dtype;
  const bool is_bitcast = role_of(op) == "bitcast";
  refuse_if(!is_usual(dtype), cat(" in ", name_of(dtype)));
  refuse_if(is_smooth && may_overflow(dtype), cat(", where ", name_of(dtype), " may overflow"));
  refuse_if(is_bitcast && !is_integer(dtype), " unless it gives integers");
  for (const Ref ref : refs) {
    const ValueInfo source = state.describe(ref);
    const DType from = source.layout.dtype;
    refuse_if(!is_usual(from), cat(" in ", name_of(from)));
    refuse_if(is_choosing && source.requires_grad, " with a gradient");
    refuse_if(is_float(from) && is_integer(dtype) && !is_choosing && !is_bitcast,
              " from floats to integers, which may be out of range");
    refuse_if(is_bitcast && !is_integer(from) &&
                  (!is_input(ref) || std::ranges::any_of(program.ops, writes)),
              " except from integers, or from an input in a program without writes");
    refuse_if(writes(op) && ref != refs.front() && source.storage == result.storage,
              " if it reads the storage that it writes");
  }
}

}  // namespace viewfuzz
