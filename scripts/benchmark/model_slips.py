"""Slips by hand in the code for models' ops."""

from __future__ import annotations

from .hand_slips import DECOMPOSITION, HELPERS, INDUCTORS_OWN, LOWERING, REFS, Slip

ATTENTION = "graph passes", "_inductor/fx_passes/fuse_attention.py"

MODEL_SLIPS = {
    "softmax's gradient over the last dim": Slip(
        *DECOMPOSITION,
        "def _softmax_backward_data",
        "dim=dim, keepdim",
        "dim=-1, keepdim",
        "run(lambda x: x.softmax(0) * x.detach(), leaf(3, 4))",
    ),
    "half-masked rows": Slip(
        *DECOMPOSITION,
        "def safe_softmax",
        "torch.all(masked",
        "torch.any(masked",
        "run(lambda x: torch.ops.aten._safe_softmax(x.clamp(min=0).log(), 1), floats(3, 4))",
    ),
    "logsumexp of a masked row": Slip(
        *REFS,
        "def logsumexp",
        'maxes.abs() == float("inf")',
        'maxes == float("inf")',
        "run(lambda x: x.clamp(min=0).log().logsumexp(1), floats(3, 4))",
    ),
    "gradient of tanh GELU": Slip(
        *DECOMPOSITION,
        "def gelu_backward",
        "1 + 3 * kKappa",
        "1 + 2 * kKappa",
        "run(lambda x: F.gelu(x, approximate='tanh'), leaf(12))",
    ),
    "softplus's threshold": Slip(
        *DECOMPOSITION,
        "def softplus_backward",
        "(x * beta) > threshold",
        "x > threshold",
        "run(lambda x: F.softplus(x, 2, 1), leaf(12))",
    ),
    "ELU's gradient without alpha": Slip(
        *DECOMPOSITION,
        "def elu_backward",
        "negcoef = alpha * scale",
        "negcoef = scale",
        "run(lambda x: F.elu(x, 2.0), leaf(12))",
    ),
    "biased running variance": Slip(
        *DECOMPOSITION,
        "def native_batch_norm_helper",
        "(n / (n - 1))",
        "(n / n)",
        "run(lambda x, m, v: F.batch_norm(x, m, v, training=True), "
        "(floats(4, 3), floats(3), floats(3).abs()))",
    ),
    "epsilon outside the root": Slip(
        *DECOMPOSITION,
        "def native_batch_norm_helper",
        "torch.sqrt(running_var + eps)",
        "torch.sqrt(running_var) + eps",
        "run(lambda x, m, v: F.batch_norm(x, m, v, eps=0.1), "
        "(floats(4, 3), floats(3), floats(3).abs()))",
    ),
    "gradient of layer norm's weight": Slip(
        *DECOMPOSITION,
        "def native_layer_norm_backward",
        "torch.sum(grad_out_cast * x_hat",
        "torch.sum(grad_x_hat * x_hat",
        "run(lambda x, w: F.layer_norm(x, (4,), w), (leaf(3, 4), leaf(4)))",
    ),
    "variance with no degrees of freedom": Slip(
        *LOWERING,
        "def var_mean_sum_",
        "sympy.Max(denom - correction, 0)",
        "sympy.Max(denom - correction, 1)",
        "run(lambda x: x.var(1, correction=2), floats(3, 2))",
    ),
    "Welford's correction": Slip(
        *LOWERING,
        "def var_mean_welford_",
        "zero, N - c)",
        "zero, N - ops.minimum(c, ops.constant(1, dtype)))",
        "run(lambda x: x.var(1, correction=2), floats(3, 200))",
    ),
    "attention's scale": Slip(
        *ATTENTION,
        "def _sfdp_replacement_2(",
        "scale=scale_factor",
        "scale=None",
        "x = floats(2, 2, 4, 8).sin().half(); run(lambda q, k, v: (q @ k.transpose(-2,  "
        "-1)).mul(0.125).softmax(-1) @ v, (x, x + 1, x * 2))",
    ),
    "padding counted in an average": Slip(
        *LOWERING,
        "def _avg_poolnd",
        "hend = sympy.Min(hend, h[i])",
        "hend = sympy.Min(hend, h[i] + 1)",
        "run(lambda x: F.avg_pool2d(x, 3, 1, 1, count_include_pad=False), floats(1, 4, 4))",
    ),
    "max pool padded with zeros": Slip(
        *LOWERING,
        "def _max_pool_with_offsets",
        "x, min_value, dim",
        "x, 0, dim",
        "run(lambda x: F.max_pool2d(x, 2, 2, 1), floats(1, 4, 4))",
    ),
    "scale factor ignored": Slip(
        *DECOMPOSITION,
        "def _compute_scale",
        "scale > 0 else",
        "scale < 0 else",
        "run(lambda x: F.interpolate(x, scale_factor=1.5, mode='bilinear'), floats(1, 1, 3, 5))",
    ),
    "weight of an ignored class": Slip(
        *DECOMPOSITION,
        "def _nll_loss_forward",
        "ignore_index, wsum, 0)",
        "ignore_index, wsum, wsum)",
        "run(lambda x, t, w: F.nll_loss(x, t, w, ignore_index=1), "
        "(floats(3, 3), ints(3) + 6, floats(3).abs()))",
    ),
    "gradient of the padding row": Slip(
        *DECOMPOSITION,
        "def embedding_dense_backward",
        "indices == padding_idx",
        "indices == -padding_idx",
        "run(lambda i, w: F.embedding(i, w, 1), (ints(3) + 6, leaf(3, 4)))",
    ),
    "searchsorted's side": Slip(
        *LOWERING,
        "def searchsorted(",
        'side == "right"',
        'side == "left"',
        "run(lambda x: torch.searchsorted(x, x + 0.5, side='right'), floats(6))",
    ),
    "cummax's ties": Slip(
        *LOWERING,
        "def cummax(",
        "arg_break_ties_left=False",
        "arg_break_ties_left=True",
        "run(lambda x: x.floor().cummax(0), floats(12))",
    ),
    "gradient of a convolution's bias": Slip(
        *INDUCTORS_OWN,
        "def convolution_backward",
        "aten.sum(grad_output, [0]",
        "aten.sum(grad_output[:1], [0]",
        "run(F.conv1d, (leaf(2, 2, 4), leaf(2, 2, 2), leaf(2)))",
    ),
    "stable sort": Slip(
        *LOWERING,
        "def sort_stable",
        "stable=stable,\n        descending",
        "stable=False,\n        descending",
        "run(lambda x: (x % 2).sort(stable=True), floats(64))",
    ),
    "Welford's merge": Slip(
        *HELPERS,
        "def welford_combine",
        "delta * delta * weight_1",
        "delta * delta * weight_2",
        "run(lambda x: x.var(1), floats(3, 5000))",
    ),
}
