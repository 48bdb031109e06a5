"""Chained fp16 trigonometry is computed in float32, and tan near a pole magnifies the skipped rounding."""

import torch


def make_inputs(device):
    return (torch.linspace(1.4, 1.56, 32).to(device, torch.float16),)


def program(x):
    return x.tan().sin()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
