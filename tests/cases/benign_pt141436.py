"""A fused division skips the rounding of its divisor to bfloat16, which is allowed."""

import torch


def program(x, divisor):
    return x / divisor.bfloat16()[:, None]


t = torch.arange(1.0, 65.0)
y = torch.compile(program)(torch.sin(t).reshape(16, 4).bfloat16(), torch.cos(t[:16] * 1.7))
