"""An in-place add through an overlapping as_strided view is undefined: eager adds several times, compile once."""

import torch


def make_inputs(device):
    return (torch.arange(12, dtype=torch.float32, device=device),)


def program(x):
    window = x.clone().as_strided((2, 2), (1, 1), 0)
    return window.add_(5)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
