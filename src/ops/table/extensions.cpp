// A user's own mutating ops: torch.library custom ops, and Triton kernels. The compiler cannot look
// inside them, and has to hand them the right views.
#include "base/error.h"
#include "ops/op_table.h"

namespace viewfuzz {
namespace {

constexpr std::string_view kAddInto =
    R"(@torch.library.custom_op("viewfuzz::add_into", mutates_args=["x"])
def add_into(x: torch.Tensor, y: torch.Tensor) -> None:
    x.add_(y)
)";

constexpr std::string_view kBumpBoth =
    R"(@torch.library.custom_op("viewfuzz::bump_both", mutates_args=["x", "y"])
def bump_both(x: torch.Tensor, y: torch.Tensor) -> None:
    x.add_(1)
    y.mul_(2)
)";

constexpr std::string_view kAddKernel = R"(import triton
import triton.language as tl


@triton.jit
def add_kernel(x, y, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, tl.load(x + at, at < count) + tl.load(y + at, at < count), at < count)


def add_in_triton(x, y):
    add_kernel[((x.numel() + 63) // 64,)](x, y, x.numel(), BLOCK=64)
)";

bool suits_kernel(DType dtype) {
  return dtype == DType::float32 || dtype == DType::int32 || dtype == DType::uint8;
}

// The kernel indexes its tensors as flat arrays. Inductor may reorder strides, so only vectors give
// a defined result.
Operand define_kernel(Definition& d, const Args& args) {
  const Operand x = d.tensor(args[0]);
  const Operand y = d.tensor(args[1]);
  if (!suits_kernel(x.dtype) || y.dtype != x.dtype || y.shape != x.shape || rank(x) != 1 ||
      x.shape[0] == 0 || !is_contiguous(x) || !is_contiguous(y)) {
    throw InvalidProgram(
        "add_in_triton takes two dense vectors of one length, in float32, int32 or uint8");
  }
  return d.op("aten::add_.Tensor", args);
}

Operand define_bump(Definition& d, const Args& args) {
  d.op("aten::add_.Tensor", {d.tensor(args[0]), 1});
  return d.op("aten::mul_.Tensor", {d.tensor(args[1]), 2});
}

}  // namespace

std::vector<OpInfo> extension_ops() {
  std::vector<OpInfo> ops{
      {.schema = "custom::add_into_",
       .parameters = "Tensor x, Tensor y",
       .python = "add_into(...)",
       .role = "custom op",
       .weight = 0.5,
       .needs = "custom_op",
       .prelude = kAddInto,
       .define =
           [](Definition& d, const Args& args) {
             return d.op("aten::add_.Tensor", {args[0], d.tensor(args[1])});
           },
       .propose =
           [](Draw& draw) {
             const Operand x = draw.destination(is_number);
             return Args{x, draw.broadcastable(x, is_number)};
           }},
      {.schema = "custom::bump_both_",
       .parameters = "Tensor x, Tensor y",
       .python = "bump_both(...)",
       .role = "custom op",
       .weight = 0.3,
       .needs = "custom_op",
       .prelude = kBumpBoth,
       .define = define_bump,
       .propose =
           [](Draw& draw) {
             return Args{draw.destination(is_number), draw.destination(is_number)};
           }},
      {.schema = "triton::add_in_triton_",
       .parameters = "Tensor x, Tensor y",
       .python = "add_in_triton(...)",
       .role = "triton kernel",
       .weight = 1.5,
       .needs = "triton",
       .prelude = kAddKernel,
       .define = define_kernel,
       .propose =
           [](Draw& draw) {
             const Operand x = draw.tensor(
                 suits_kernel, [](const Layout& v) { return rank(v) == 1 && is_contiguous(v); });
             return Args{x, draw.tensor_of(x.dtype, x.shape)};
           }},
  };
  for (OpInfo& op : ops) {
    op.family = Family::write;
    op.is_statement = true;
    op.takes_gradients = false;
  }
  return ops;
}

}  // namespace viewfuzz
