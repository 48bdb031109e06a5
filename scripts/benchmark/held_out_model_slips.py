"""Slips in the code for models' ops, written without sight of the generator."""

from __future__ import annotations

from .hand_slips import DECOMPOSITION, HELPERS, JOINT, LOWERING, REFS, Slip
from .model_slips import ATTENTION, CONVOLUTION, FUNCTIONAL_REFS

HELD_OUT_MODEL_SLIPS = {
    "masked start of a long softmax": Slip(
        *HELPERS,
        "def online_softmax_combine",
        'out_max == float("-inf"), 1.0, exp(lhs_max',
        'out_max == float("inf"), 1.0, exp(lhs_max',
        "run(lambda x: x.softmax(1), F.pad(floats(4, 192).sin(), (8000, 0), value=-torch.inf))",
    ),
    "temperature that varies along the row": Slip(
        *JOINT,
        "def _other_is_broadcasted_in_dim",
        "[1] * (inp_ndim - len(other_shape)) + list(other_shape)",
        "list(other_shape) + [1] * (inp_ndim - len(other_shape))",
        "run(lambda x, t: (x * t).softmax(1), (floats(3, 4), floats(4) + 4))",
    ),
    "log-softmax's gradient loses a dim": Slip(
        *DECOMPOSITION,
        "def _log_softmax_backward_data",
        "dim=dim, keepdim=True",
        "dim=dim",
        "run(lambda x, w: x.log_softmax(1) * w, (leaf(4, 4), floats(4, 4).sin()))",
    ),
    "standard deviation's correction": Slip(
        *REFS,
        "def std(",
        "correction=correction, keepdim",
        "unbiased=bool(correction), keepdim",
        "run(lambda x: x.std(1, correction=2), floats(3, 5))",
    ),
    "layer norm's epsilon as a floor": Slip(
        *REFS,
        "def _normalize(",
        "biased_var + eps",
        "biased_var.clamp(min=eps)",
        "run(lambda x: F.layer_norm(x, (4,)), floats(3, 4) / 128)",
    ),
    "gradient of a frozen batch norm": Slip(
        *DECOMPOSITION,
        "def native_batch_norm_backward(",
        "running_var_cast + eps",
        "running_var_cast + 1e-5",
        "run(lambda x, m, v: F.batch_norm(x, m, v, eps=0.1), "
        "(leaf(4, 3), floats(3), floats(3).abs()))",
    ),
    "leaky ReLU as a maximum": Slip(
        *FUNCTIONAL_REFS,
        "def leaky_relu(",
        "torch.where(torch.gt(a, 0), a, ",
        "torch.maximum(a, ",
        "run(lambda x: F.leaky_relu(x, 2.0), floats(12))",
    ),
    "CELU as ELU": Slip(
        *FUNCTIONAL_REFS,
        "def celu(",
        "torch.true_divide(a, alpha)",
        "a",
        "run(lambda x: F.celu(x, 2.0), floats(12))",
    ),
    "slope of hardswish's gradient": Slip(
        *DECOMPOSITION,
        "def hardswish_backward",
        "(self / 3)",
        "(self / 6)",
        "run(lambda x: F.hardswish(x), (floats(12) + 0.25).requires_grad_())",
    ),
    "attention's divisor as its scale": Slip(
        *ATTENTION,
        "def _sfdp_replacement_1(",
        "scale=1.0 / inv_scale",
        "scale=inv_scale",
        "x = floats(2, 2, 4, 16).sin().half(); run(lambda q, k, v: "
        "(q @ k.transpose(-2, -1)).div(8.0).softmax(-1) @ v, (x, -x, x / 1024))",
    ),
    "attention squeezes a batch of one": Slip(
        *ATTENTION,
        "def _sfdp_replacement_13(",
        ".squeeze(0)",
        ".squeeze()",
        "x = floats(1, 8, 16).sin().half() / 4; run(lambda q, k, v: "
        "torch.bmm(torch.bmm(q, k.transpose(1, 2)).softmax(-1), v), (x, -x, x / 256))",
    ),
    "attention's padding mask is inverted": Slip(
        *ATTENTION,
        "def _sfdp_replacement_15(",
        "attn_mask == 1",
        "attn_mask == 0",
        "x = floats(2, 8, 2, 16).sin().half(); run(lambda q, k, v, m: "
        "(s := (q.transpose(1, 2) @ k.transpose(1, 2).transpose(-2, -1)).div(8.0))"
        ".masked_fill((m == 0).view(2, 1, 1, 8).expand_as(s), -torch.inf).softmax(-1) "
        "@ v.transpose(1, 2), (x, -x, x / 1024, (ints(2, 8) % 4 > 0).half()))",
    ),
    "bias shaped for two dims": Slip(
        *CONVOLUTION,
        "def convolution(",
        "+ ndim * [1]",
        "+ [1, 1]",
        "run(F.conv3d, (floats(1, 1, 3, 3, 3), floats(2, 1, 2, 2, 2), floats(2)))",
    ),
    "last window starts in the padding": Slip(
        *LOWERING,
        "def pooling_size(",
        "- x - padding[i]) >= 0",
        "- x - padding[i]) > 0",
        "run(lambda x: F.max_pool2d(x, 2, 2, 1, ceil_mode=True), floats(1, 5, 5))",
    ),
    "max pool's gradient under a wide window": Slip(
        *LOWERING,
        "def max_pool2d_with_indices_backward(",
        "FloorDiv(w - kernel_size[1], stride[1])",
        "FloorDiv(w - kernel_size[0], stride[1])",
        "run(lambda x: F.max_pool2d(x, (2, 3), 1), floats(1, 4, 7).mul(3).sin().requires_grad_())",
    ),
    "neighbour in a linear downsampling": Slip(
        *DECOMPOSITION,
        "def _upsample_linear(",
        "clamp(max=inp_size - 1)",
        "clamp(max=min(inp_size, out_size) - 1)",
        "run(lambda x: F.interpolate(x, size=(2, 2), mode='bilinear'), floats(1, 1, 4, 4))",
    ),
    "embedding in the default dtype": Slip(
        *LOWERING,
        "def embedding(",
        "dtype=weight.get_dtype()",
        "dtype=torch.get_default_dtype()",
        "run(lambda i, w: F.embedding(i, w), (ints(5) % 3, floats(3, 4).double()))",
    ),
    "gradient of an ignored class": Slip(
        *DECOMPOSITION,
        "def _nll_loss_backward",
        "target != ignore_index, grad_output",
        "target >= 0, grad_output",
        "run(lambda x, t: F.cross_entropy(x, t, ignore_index=1), (leaf(3, 4), ints(3) + 6))",
    ),
    "cross entropy of a certain prediction": Slip(
        *DECOMPOSITION,
        "def binary_cross_entropy(",
        "torch.maximum(torch.log(self), self.new_full((), -100))",
        "torch.log(self)",
        "run(lambda x, t: F.binary_cross_entropy(x, t), "
        "(floats(12).clamp(0, 1), floats(12).sigmoid()))",
    ),
    "NaN in a descending sort": Slip(
        *HELPERS,
        "def _compare_and_swap_with_index",
        "cond = cond | right_isnan",
        "cond = cond | left_isnan",
        "run(lambda x: x.sort(descending=True).values, floats(16).sqrt())",
    ),
    "ties in logcumsumexp": Slip(
        *LOWERING,
        "def logcumsumexp(",
        "(min_v != max_v) | (~ops.isinf(min_v))",
        "(min_v != max_v) & (~ops.isinf(min_v))",
        "run(lambda x: x.logcumsumexp(1), floats(3, 8).floor())",
    ),
    "binary search stops a step early": Slip(
        *HELPERS,
        "def bucketize_binary_search",
        "full_range = BOUNDARIES_SIZE + 1",
        "full_range = BOUNDARIES_SIZE",
        "run(lambda x, b: torch.bucketize(x, b), (floats(12) - 0.25, floats(4)))",
    ),
}
