"""Slips by hand that were written after the search was tuned. They are reported by themselves."""

from __future__ import annotations

from .hand_slips import (
    ALIASES,
    CPP,
    DECOMPOSITION,
    GUARDS,
    INDUCTORS_OWN,
    JOINT,
    LOWERING,
    POST_GRAD,
    REFS,
    SCHEDULER,
    TRITON,
    WRAPPERS,
    Slip,
)

IR = "lowerings", "_inductor/ir.py"
REINPLACE = "graph passes", "_inductor/fx_passes/reinplace.py"
HELPERS = "Triton", "_inductor/runtime/triton_helpers.py"

HELD_OUT_SLIPS = {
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
