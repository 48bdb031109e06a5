"""A fused bf16 rotary-style multiply-add keeps its products in float32, which shows where they cancel."""

import torch


def make_inputs(device):
    t = torch.arange(256, dtype=torch.float32).reshape(16, 16)
    return tuple(v.to(device, torch.bfloat16) for v in (4 * torch.sin(1.7 * t), t.cos(), t.sin()))


def program(x, c, s):
    swapped = torch.cat((-x[:, 8:], x[:, :8]), 1)
    return x * c + swapped * s


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
