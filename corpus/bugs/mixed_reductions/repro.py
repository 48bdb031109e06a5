# A fused row and column reduction adds masked-off rows
import torch


def program(x):  # x: int32[9, 12]
    t0 = x + 1
    t1 = t0.sum(1)
    return t1, t0.sum(0)


def run(function):
    x = (torch.arange(1, 109, device="cuda") % 100 + 0).to(torch.int32).view(9, 12)
    out = function(x)
    return out[1]


expected = run(program)
actual = run(torch.compile(program, options={"triton.mix_order_reduction_non_strict_mode": True}))
torch.testing.assert_close(actual, expected)
