"""Slips by hand that were written after the search was tuned. They are reported by themselves."""

from __future__ import annotations

from .hand_slips import (
    DECOMPOSITION,
    GUARDS,
    HELPERS,
    INDUCTORS_OWN,
    IR,
    JOINT,
    LOWERING,
    POST_GRAD,
    REFS,
    SCHEDULER,
    TRITON,
    WRAPPERS,
    Slip,
)

HELD_OUT_SLIPS = {
    "innermost stride guard": Slip(
        *GUARDS,
        "def TENSOR_MATCH",
        'convert_to_concrete_values(metadata["stride"])',
        '[*convert_to_concrete_values(metadata["stride"])[:-1], None][: value.dim()]',
        "run(lambda x: x + 1, floats(4), floats(8)[::2])",
    ),
    "strides of a reshaped input": Slip(
        *WRAPPERS,
        "# We need to grab the size/stride/storage_offset",
        "updated_inpt.storage_offset(),",
        "0,",
        "run(lambda x: x.unsqueeze_(0) + 1, floats(6)[2:], backend='aot_eager')",
    ),
    "one written input among shared": Slip(
        *WRAPPERS,
        "def merge_view_inputs",
        "<= 1 or not any(",
        "<= 1 or not all(",
        "x = floats(5); run(lambda a, b: (a.add_(1), b + 1), (x[:3], x[1:]), backend='aot_eager')",
    ),
    "view pair of equal counts": Slip(
        *JOINT,
        "def pointless_view_pair",
        "definitely_equal(arg_size, size2)",
        "definitely_equal(arg_size, size2[::-1])",
        "run(lambda x: x.view(6).view(3, 2) + 1, floats(2, 3))",
    ),
    "no-op slice_scatter": Slip(
        *POST_GRAD,
        "def slice_scatter_noop",
        "self.shape == src.shape\n        and start == 0\n        and (",
        "start == 0\n        or (",
        "run(lambda x: (x + 1).slice_scatter(x[:2], 0, 0, 2) * 2, floats(6))",
    ),
    "select's gradient": Slip(
        *DECOMPOSITION,
        "def select_backward",
        "grad_output, dim, index)",
        "grad_output, dim, max(index, 0))",
        "run(lambda x: x[-1] * 2, leaf(3, 3))",
    ),
    "index_fill's strides": Slip(
        *REFS,
        "def _index_fill(",
        "            new_out.copy_(out)\n",
        "            new_out.copy_(x)\n",
        "run(lambda x, i: x.index_fill(0, i, 9), (floats(3, 4).t(), ints(2) + 6))",
    ),
    "cat of one tensor's dtype": Slip(
        *INDUCTORS_OWN,
        "def cat(",
        "if promoted_dtype == filtered_t.dtype",
        "if promoted_dtype.itemsize <= filtered_t.dtype.itemsize",
        "run(lambda x, y: torch.cat([x, y]), (ints(3), floats(0)))",
    ),
    "middle of a pointwise cat": Slip(
        *LOWERING,
        "def pointwise_cat(",
        "mask = ops.and_(start_cond, end_cond)",
        "mask = start_cond",
        "run(lambda x: torch.cat([x + 1, x * 2, x - 3]) + 1, floats(4))",
    ),
    "arange's step": Slip(
        *LOWERING,
        "def iota(",
        "step * index[0] + start",
        "step * (index[0] + start)",
        "run(lambda x: torch.arange(1, 9, 2, device=x.device) + x, ints(4))",
    ),
    "scatter without self": Slip(
        *LOWERING,
        "def scatter_reduce_(",
        "if not include_self:",
        "if not include_self and ndim > 1:",
        "run(lambda x, i: x.scatter_reduce(0, i, x, 'sum', include_self=False), "
        "(floats(4), ints(2) + 6))",
    ),
    "offset of an expanded view": Slip(
        *IR,
        "class ExpandView",
        "old_layout.offset,",
        "0,",
        "run(lambda x: x[2:].expand(3, 4) + 1, floats(6))",
    ),
    "start of an integer minimum": Slip(
        *IR,
        "def default_accumulator",
        "return torch.iinfo(dtype).max",
        "return torch.iinfo(torch.int8).max",
        "run(lambda x: x.amin(0), ints(33) + 300)",
    ),
    "in place with two readers": Slip(
        *SCHEDULER,
        "def decide_inplace_update",
        "len(remaining_uses) == 1",
        "len(remaining_uses) >= 1",
        "run(lambda x: ((y := x @ x) + 1, y), floats(8, 8))\n"
        "run(lambda x: ((y := x @ x) + 1) @ y, floats(8, 8))",
    ),
    "Triton's infinity": Slip(
        *TRITON,
        "def isinf(",
        "libdevice.isinf({x}).to(tl.int1)",
        "({x} == float('inf'))",
        "run(lambda x: x.isinf(), floats(4) / 0)",
    ),
    "Triton's argmin of NaN": Slip(
        *HELPERS,
        "def minimum_with_index(",
        "a_isnan & (not b_isnan)",
        "b_isnan & (not a_isnan)",
        "run(lambda x: x.min(0)[0], floats(33).sqrt())",
    ),
}
