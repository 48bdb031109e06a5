"""Slips by hand in the code for models' ops."""

from __future__ import annotations

from .hand_slips import CPP, DECOMPOSITION, HELPERS, INDUCTORS_OWN, JOINT, LOWERING, REFS, Slip

ATTENTION = "graph passes", "_inductor/fx_passes/fuse_attention.py"
CONVOLUTION = "lowerings", "_inductor/kernel/conv.py"
FUNCTIONAL_REFS = "decompositions", "_refs/nn/functional/__init__.py"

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
    "one maximum for all rows": Slip(
        *DECOMPOSITION,
        "def _log_softmax(",
        "torch.amax(x, dim, keepdim=True)",
        "torch.amax(x)",
        "run(lambda x: x.log_softmax(1), floats(3, 4) * 50)",
    ),
    "negative temperature": Slip(
        *JOINT,
        "def div_softmax_pattern",
        "/ (sign * other)",
        "/ other",
        "run(lambda x: (x / -2.0).softmax(1), floats(3, 4))",
    ),
    "momentum of the running mean": Slip(
        *DECOMPOSITION,
        "def native_batch_norm_helper",
        "momentum * save_mean + (1 - momentum) * running_mean",
        "momentum * running_mean + (1 - momentum) * save_mean",
        "run(lambda x, m, v: F.batch_norm(x, m, v, training=True), "
        "(floats(4, 3), floats(3), floats(3).abs()))",
    ),
    "size of a group in the gradient": Slip(
        *DECOMPOSITION,
        "def native_group_norm_backward",
        "(HxW * cpg)",
        "(HxW * group)",
        "run(lambda x: F.group_norm(x, 2).sin(), leaf(1, 6, 2))",
    ),
    "Welford's tail is not masked": Slip(
        *CPP,
        "def reduction_combine_vec",
        "welford_combine({var}, {next_value}, {cexpr_index(self.tail_size)}, &",
        "welford_combine({var}, {next_value}, &",
        "run(lambda x: x.var(1), floats(2, 5003).sin() + 3)",
    ),
    "hardtanh's gradient at its bound": Slip(
        *DECOMPOSITION,
        "def hardtanh_backward",
        "self >= max_val",
        "self > max_val",
        "run(lambda x: F.hardtanh(x), leaf(12))",
    ),
    "sigmoid overflows": Slip(
        *CPP,
        "class CppVecOverrides",
        "decltype({x})(1)/(decltype({x})(1) + {x}.neg().exp())",
        "{x}.exp()/(decltype({x})(1) + {x}.exp())",
        "run(lambda x: x.sigmoid(), floats(32) * 10)",
    ),
    "softplus's linear part": Slip(
        *FUNCTIONAL_REFS,
        "def softplus",
        "> threshold, a, rhs",
        "> threshold, scaled_input, rhs",
        "run(lambda x: F.softplus(x, 2), floats(32))",
    ),
    "attention without its mask": Slip(
        *ATTENTION,
        "def _sfdp_replacement_5(",
        "attn_mask=attn_mask.to(dtype=query.dtype)",
        "attn_mask=None",
        "x = floats(2, 2, 4, 16).sin().half()\n"
        "run(lambda q, k, v, m: (q @ k.transpose(-2, -1) / 4.0 + m).softmax(-1) @ v, "
        "(x, -x, x / 1024, floats(1, 1, 4, 4).half()))",
    ),
    "attention's query for its key": Slip(
        *ATTENTION,
        "def _sfdp_replacement_7(",
        "k = key.permute",
        "k = query.permute",
        "x = floats(2, 4, 2, 16).sin().half()\n"
        "def f(q, k, v):\n"
        "    q, k, v = (one.permute(0, 2, 1, 3) for one in (q, k, v))\n"
        "    return (q @ k.transpose(-2, -1)).div(4.0).softmax(-1) @ v\n"
        "run(f, (x, -x, x / 1024))",
    ),
    "output padding is dropped": Slip(
        *CONVOLUTION,
        "def convolution(",
        "output_padding = tuple(output_padding)",
        "output_padding = (0,) * len(output_padding)",
        "run(lambda x, w: F.conv_transpose1d(x, w, stride=2, output_padding=1), "
        "(floats(1, 2, 4), floats(2, 2, 3)))",
    ),
    "overlapping patches of a fold": Slip(
        *DECOMPOSITION,
        "def col2im",
        "accumulate=True",
        "accumulate=False",
        "run(lambda x: F.fold(x, (3, 3), 2), floats(1, 4, 4))",
    ),
    "end of an adaptive window": Slip(
        *LOWERING,
        "def _adaptive_avg_pool2d(",
        "(index + 1) * inp_dim + out_dim - 1",
        "(index + 1) * inp_dim",
        "run(lambda x: F.adaptive_avg_pool2d(x, 3), floats(1, 5, 5))",
    ),
    "height's padding for the width": Slip(
        *LOWERING,
        "def avg_pool2d_backward(",
        "pad_w = ops.constant(padding[1]",
        "pad_w = ops.constant(padding[0]",
        "run(lambda x: F.avg_pool2d(x, 3, 2, (0, 1), count_include_pad=False), leaf(1, 5, 5))",
    ),
    "nearest-exact's half pixel": Slip(
        *DECOMPOSITION,
        "def _compute_upsample_nearest_indices",
        "((output_indices + offset) * scale)",
        "(output_indices * scale + offset)",
        "run(lambda x: F.interpolate(x, size=3, mode='nearest-exact'), floats(1, 1, 8))",
    ),
    "bicubic's left edge": Slip(
        *DECOMPOSITION,
        "def upsample_bicubic2d_default",
        "x_float.floor()",
        "x_float.trunc()",
        "run(lambda x: F.interpolate(x, scale_factor=2, mode='bicubic'), floats(1, 1, 2, 3))",
    ),
    "frequency of a repeated index": Slip(
        *DECOMPOSITION,
        "def embedding_dense_backward",
        "ones, accumulate=True",
        "ones, accumulate=False",
        "run(lambda i, w: F.embedding(i, w, scale_grad_by_freq=True), (ints(5) % 3, leaf(3, 4)))",
    ),
    "gradient of a repeated row": Slip(
        *DECOMPOSITION,
        "def embedding_dense_backward",
        "grad, accumulate=True",
        "grad",
        "run(lambda i, w: F.embedding(i, w), (ints(5) % 3, leaf(3, 4)))",
    ),
    "Huber's gradient below delta": Slip(
        *DECOMPOSITION,
        "def huber_loss_backward",
        "-norm * grad_output * delta",
        "-norm * grad_output",
        "run(lambda x, t: F.huber_loss(x, t, delta=0.5), (leaf(12), floats(12) * 0))",
    ),
    "weight of the positive class": Slip(
        *DECOMPOSITION,
        "def binary_cross_entropy_with_logits",
        "(pos_weight - 1) * target",
        "pos_weight * target",
        "run(lambda x, t, w: F.binary_cross_entropy_with_logits(x, t, pos_weight=w), "
        "(floats(3, 4), floats(3, 4).sigmoid(), floats(4).abs()))",
    ),
    "sort along the last dim": Slip(
        *LOWERING,
        "def sort(",
        "stable=False, dim=dim, ",
        "stable=False, ",
        "run(lambda x: x.sort(0), floats(4, 4).sin())",
    ),
    "cumsum ignores its dtype": Slip(
        *LOWERING,
        "def cumsum(",
        ") and dtype is None:",
        "):",
        "run(lambda x: x.cumsum(0, dtype=torch.int32), ints(12))",
    ),
}
