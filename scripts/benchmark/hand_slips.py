"""One-line faults of the kinds that upstream fixes, each with a program that shows it."""

from __future__ import annotations

from dataclasses import dataclass

from .planting import Edit

PREAMBLE = """import torch
import torch.nn.functional as F

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

def floats(*shape):
    return torch.arange(torch.Size(shape).numel(), device=DEVICE).view(shape) / 2 - 3

def ints(*shape):
    return (floats(*shape) * 2).long()

def leaf(*shape):
    return floats(*shape).requires_grad_()

def run(function, *calls, **options):
    compiled = torch.compile(function, **options)
    for call in calls:
        compiled(*(call if isinstance(call, tuple) else (call,)))

"""


@dataclass(frozen=True)
class Slip(Edit):
    programs: str  # one to a line

    @property
    def device(self) -> str:
        return "cuda" if "triton" in self.file else "cpu" if "cpp" in self.file else ""


LOWERING = "lowerings", "_inductor/lowering.py"
CPP = "C++", "_inductor/codegen/cpp.py"
TRITON = "Triton", "_inductor/codegen/triton.py"
POST_GRAD = "graph passes", "_inductor/fx_passes/post_grad.py"
JOINT = "graph passes", "_inductor/fx_passes/joint_graph.py"
DECOMPOSITION = "decompositions", "_decomp/decompositions.py"
INDUCTORS_OWN = "decompositions", "_inductor/decomposition.py"
REFS = "decompositions", "_refs/__init__.py"
SCHEDULER = "scheduler", "_inductor/scheduler.py"
ALIASES = "AOTAutograd", "_functorch/_aot_autograd/functional_utils.py"
WRAPPERS = "AOTAutograd", "_functorch/_aot_autograd/runtime_wrappers.py"
CAPTURE = "AOTAutograd", "_functorch/_aot_autograd/graph_capture_wrappers.py"
GUARDS = "guards", "_dynamo/guards.py"
IR = "lowerings", "_inductor/ir.py"
REINPLACE = "graph passes", "_inductor/fx_passes/reinplace.py"
HELPERS = "Triton", "_inductor/runtime/triton_helpers.py"

HAND_SLIPS = {
    "stride guard": Slip(
        *GUARDS,
        "def TENSOR_MATCH",
        'convert_to_concrete_values(metadata["stride"])',
        "[None] * len(size)",
        "run(lambda x: x + 1, floats(3, 3), floats(3, 3).t())",
    ),
    "same-input guard": Slip(
        *GUARDS,
        "def DUPLICATE_INPUT",
        "if key in",
        "if key not in",
        "x = floats(3); run(lambda a, b: a + b, (x, x), (x, x * 2))",
    ),
    "alias offset": Slip(
        *ALIASES,
        "def gen_alias_from_base",
        "storage_offset = target_meta_tensor.storage_offset()",
        "storage_offset = 0",
        "run(lambda x: x[x.shape[0] - 2:], floats(9), dynamic=True)",
    ),
    "alias of another input": Slip(
        *WRAPPERS,
        "class AliasOfInputHandler",
        "= info.base_idx",
        "= 0",
        "run(lambda x, y: (x + 1, y[1:]), (floats(4), floats(4) + 1))",
    ),
    "write-back adds": Slip(
        *CAPTURE,
        "def apply_in_graph_mutations",
        "no_grad():\n            inpt_old.copy_(",
        "no_grad():\n            inpt_old.add_(",
        "run(torch.no_grad()(lambda x: x.mul_(2)), leaf(4))",
    ),
    "no-op pad": Slip(
        *POST_GRAD,
        "def constant_pad_nd",
        "all(p == 0 for p in padding)",
        "sum(padding) == 0",
        "run(lambda x: F.pad(x + 1, (1, -1)) + 1, floats(4))",
    ),
    "no-op power": Slip(
        *POST_GRAD, "def pow_noop", "b == 1", "b <= 1", "run(lambda x: (x + 1) ** 0 + 1, floats(4))"
    ),
    "permute pair": Slip(
        *JOINT,
        "def pointless_permute_pair",
        "perm1[perm2[i]] != i",
        "perm1[i] != perm2[i]",
        "run(lambda x: x.permute(1, 2, 0).permute(1, 2, 0) + 1, floats(2, 2, 2))",
    ),
    "cast pair": Slip(
        *JOINT,
        "def pointless_convert",
        "dtype1 in allowed and ",
        "",
        "run(lambda x: x.to(torch.int32).to(torch.float32), floats(4))",
    ),
    "clamp's bounds": Slip(
        *INDUCTORS_OWN,
        "def clamp(",
        "if max is not None",
        "if max is not None and min is None",
        "run(lambda x: x.clamp(-2, 0), floats(9))",
    ),
    "amax of bool": Slip(
        *INDUCTORS_OWN,
        "def amax(",
        "torch.any",
        "torch.all",
        "run(lambda x: x.amax(0), floats(9) > 0)",
    ),
    "diagonal's gradient": Slip(
        *DECOMPOSITION,
        "def diagonal_backward",
        "grad_output, offset",
        "grad_output, -offset",
        "run(lambda x: x.diagonal(1) * 2, leaf(3, 3))",
    ),
    "unfold's gradient": Slip(
        *DECOMPOSITION,
        "def unfold_backward",
        "idx.unfold(0, size, step)",
        "idx.unfold(0, size, step).flip(1)",
        "run(lambda x: x.unfold(0, 2, 2) * 2, leaf(4))",
    ),
    "roll's direction": Slip(
        *REFS,
        "def roll(",
        "size - shifts[0]",
        "size + shifts[0]",
        "run(lambda x: x.roll(1, 0), floats(5))",
    ),
    "tril's border": Slip(
        *REFS,
        "def tril(",
        "<= diagonal",
        "<= abs(diagonal)",
        "run(lambda x: x.tril(-1), floats(3, 3))",
    ),
    "flip of several dims": Slip(
        *LOWERING,
        "def rev(",
        "for dim in dims",
        "for dim in dims[:1]",
        "run(lambda x: x.flip(0, 1), floats(2, 3))",
    ),
    "unfold's step": Slip(
        *LOWERING,
        "def unfold(",
        "idx[dim] * step",
        "idx[dim] * min(step, size)",
        "run(lambda x: x.unfold(0, 2, 3) + 1, floats(9))",
    ),
    "diagonal below": Slip(
        *LOWERING,
        "def diagonal(",
        "(-offset, 0)",
        "(0, 0)",
        "run(lambda x: x.diagonal(-1) + 1, floats(3, 3))",
    ),
    "integer floor division": Slip(
        *LOWERING,
        "def div_mode(",
        "floordiv(a, b) if",
        "truncdiv(a, b) if",
        "run(lambda x: x // 4, ints(9))",
    ),
    "mean of several dims": Slip(
        *LOWERING,
        "def mean(",
        "for i in axis)",
        "for i in list(axis)[:1])",
        "run(lambda x: x.mean((0, 1)), floats(2, 3))",
    ),
    "repeat's period": Slip(
        *LOWERING,
        "def repeat(",
        "ModularIndexing(index[i], 1, old_size[i])",
        "FloorDiv(index[i], repeats[i])",
        "run(lambda x: x.repeat(2), floats(3))",
    ),
    "argmax of ties": Slip(
        "lowerings",
        "_inductor/ir.py",
        "def argmax_combine_fn",
        "ops.lt(a_index",
        "ops.gt(a_index",
        "run(lambda x: x.argmax(0), floats(3) * 0)",
    ),
    "fusion across indices": Slip(
        *SCHEDULER,
        "def fusable_read_and_write",
        "if isinstance(read, MemoryDep):",
        "if isinstance(read, MemoryDep) and read.name == write.name:\n"
        "            return True\n        if isinstance(read, MemoryDep):",
        "run(lambda x: (y := x + 1, y.flip(0) * 2), floats(64))",
    ),
    "write before a read": Slip(
        *SCHEDULER,
        "def fusable_weak_dep",
        "if len(mutating_writes) != 1:",
        "if len(mutating_writes) == 1:\n            return True\n        else:",
        "run(lambda x: (x.flip(0) + 1, x.add_(1)), floats(64))",
    ),
    "scalar rounding of halves": Slip(
        *CPP,
        "class CppOverrides",
        "std::nearbyint({x})",
        "std::round({x})",
        "run(lambda x: x.round(), floats(2)[1])",
    ),
    "scalar minimum of NaN": Slip(
        *CPP,
        "class CppOverrides",
        "min_propagate_nan({a}, {b})",
        "({a} < {b} ? {a} : {b})",
        "run(torch.minimum, (floats(1)[0] * float('nan'), floats(1)[0]))",
    ),
    "vector comparison": Slip(
        *CPP,
        "class CppVecOverrides",
        "({x} <= {y})",
        "({x} < {y})",
        "run(lambda x: x <= 0, floats(64))",
    ),
    "start of a maximum": Slip(
        *CPP,
        "def reduction_init(",
        "-std::numeric_limits<{cdtype}>::infinity()",
        "std::numeric_limits<{cdtype}>::lowest()",
        "run(lambda x: x.amax(0), floats(64).fill_(-torch.inf))",
    ),
    "Triton's ceiling": Slip(
        *TRITON,
        "class TritonOverrides",
        "libdevice.ceil(",
        "libdevice.trunc(",
        "run(lambda x: x.ceil(), floats(9))",
    ),
    "Triton's or": Slip(
        *TRITON,
        "def logical_or(",
        "{a} | {b}",
        "{a} ^ {b}",
        "run(lambda x: torch.logical_or(x > 0, x > -1), floats(9))",
    ),
    "Triton's sign": Slip(
        *TRITON, "def sign(", "ops.lt(z, x)", "ops.le(z, x)", "run(lambda x: x.sign(), floats(9))"
    ),
    "size guard": Slip(
        *GUARDS,
        "def TENSOR_MATCH",
        'convert_to_concrete_values(metadata["size"])',
        '[None, *convert_to_concrete_values(metadata["size"])[1:]][: value.dim()]',
        "run(lambda x: x.flip(0), floats(3), floats(5))",
    ),
    "two overlapping inputs": Slip(
        *WRAPPERS,
        "def merge_view_inputs",
        "no_false_sharing) <= 1",
        "no_false_sharing) <= 2",
        "x = floats(5); run(lambda a, b: (a.add_(1), b + 1), (x[:3], x[1:]), backend='aot_eager')",
    ),
    "base of an intermediate's alias": Slip(
        *WRAPPERS,
        "class AliasOfIntermediateHandler",
        "info.base_idx + num_user_outputs",
        "num_user_outputs",
        "run(lambda x: ((y := x + 1)[1:], y[:2], (z := x * 2)[1:], z[:2]), leaf(4))",
    ),
    "offset of a replayed base": Slip(
        *ALIASES,
        "def gen_alias_from_base",
        "b.size(), b.stride(), b.storage_offset()",
        "b.size(), b.stride()",
        "x = floats(9); run(lambda a: a[a.shape[0] - 2:], x[2:], dynamic=True)\n"
        "x = floats(9); run(lambda a, b: (a.add_(1), b[1:]), (x[1:4], x[2:]), backend='aot_eager')",
    ),
    "zeros minus": Slip(
        *JOINT,
        "target=aten.sub.Tensor",
        "node.args[1] not in zeros",
        "node.args[0] not in zeros",
        "run(lambda x: (torch.zeros_like(x) - x) * 2, floats(4))",
    ),
    "scan of a constant": Slip(
        *POST_GRAD,
        "def pointless_cumsum_replacement",
        "(idx * fill_value)",
        "(idx * abs(fill_value))",
        "run(lambda x: torch.full((2, 4), -2.0, device=x.device).cumsum(1) + x, floats(4))",
    ),
    "read after a reinplaced op": Slip(
        *REINPLACE,
        "def any_use_of_views_after_node",
        "copy_node_loc <= user_loc",
        "copy_node_loc >= user_loc",
        "run(lambda x, i: (y := x.index_put((i,), x[:2] + 9), x * 2, x.copy_(y))[1], "
        "(floats(4), ints(2) + 6))",
    ),
    "index_add's alpha": Slip(
        *DECOMPOSITION,
        "def _index_add",
        "if alpha != 1:",
        "if alpha > 1:",
        "run(lambda x, i: x.index_add(0, i, x[:2], alpha=-1), (floats(4), ints(2) + 6))",
    ),
    "complex alpha": Slip(
        *INDUCTORS_OWN,
        "def add(",
        "z = alpha * y",
        "z = alpha * y.conj()",
        "run(lambda x: torch.add(x, x, alpha=2), floats(4) * (1 + 1j))",
    ),
    "triu far below": Slip(
        *REFS,
        "def triu(",
        ">= diagonal",
        ">= max(diagonal, -1)",
        "run(lambda x: x.triu(-2), floats(4, 4))",
    ),
    "slice_scatter's phase": Slip(
        *LOWERING,
        "def slice_scatter(",
        "ModularIndexing(idx[dim] - start, 1, step)",
        "ModularIndexing(idx[dim], 1, step)",
        "run(lambda x: (x + 1).slice_scatter(x[:2], 0, 1, 5, 2) * 2, floats(6))",
    ),
    "pad's fill": Slip(
        *LOWERING,
        "def constant_pad_nd(",
        "dtype_to_type(x.get_dtype())(fill_value)",
        "dtype_to_type(x.get_dtype())(int(fill_value))",
        "run(lambda x: F.pad(x, (1, 1), value=0.5), floats(4))",
    ),
    "step of a computed slice": Slip(
        *IR,
        "class SliceView",
        "index[dim] * step + start",
        "(index[dim] + start) * step",
        "run(lambda x: (x + 1)[1:5:2] * 2, floats(9))",
    ),
    "in place across indices": Slip(
        *SCHEDULER,
        "class SchedulerNode(",
        "read_dep.index == write_dep.index and ",
        "",
        "run(lambda x: (x @ x).flip(0) + 1, floats(8, 8))",
    ),
    "write before earlier readers": Slip(
        *SCHEDULER,
        "# this node must run after the prior writer",
        "user.get_name() == node.get_name()",
        "user.get_name() != node.get_name()",
        "run(lambda x: (x.flip(0) + 1, x.add_(1)), floats(64))",
    ),
    "vector maximum of bool": Slip(
        *CPP,
        "def maximum(a, b):\n        if a.dtype == torch.bool",
        "{a_cast} | {b_cast}",
        "{a_cast} ^ {b_cast}",
        "run(lambda x: torch.maximum(x > 0, x > 1), floats(64))",
    ),
    "vector division without remainder": Slip(
        *CPP,
        "class CppVecOverrides",
        "{has_rem} & {is_neg}",
        "{is_neg}",
        "run(lambda x, y: x // y, (ints(64), ints(64) * 0 + 2))",
    ),
    "scalar sign": Slip(
        *CPP,
        "class CppOverrides",
        "auto left = {x} > 0",
        "auto left = {x} >= 0",
        "run(lambda x: x.sign(), floats(7)[6])",
    ),
    "Triton's minimum of NaN": Slip(
        *HELPERS,
        "def minimum(",
        "a != a",
        "b != b",
        "run(torch.minimum, (floats(4) * float('nan'), floats(4)))",
    ),
    "Triton's argmax of ties": Slip(
        *HELPERS,
        "def maximum_with_index(",
        "a_index < b_index",
        "a_index > b_index",
        "run(lambda x: x.argmax(0), floats(64) * 0)",
    ),
    "Triton's cast to bool": Slip(
        *TRITON,
        "class TritonOverrides",
        "({x} != 0)",
        "({x} > 0)",
        "run(lambda x: x.bool(), floats(9))",
    ),
    "Triton's floor division": Slip(
        *TRITON,
        "def floordiv(",
        "({a} < 0) != ({b} < 0)",
        "{a} < 0",
        "run(lambda x, y: x // y, (ints(9), ints(9) * 0 - 4))",
    ),
}
