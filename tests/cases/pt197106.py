"""A half-precision sum with dtype=bool has no C++ accumulator and fails to build."""

import torch


def make_inputs(device):
    return (torch.arange(12, dtype=torch.float16, device=device).reshape(3, 4),)


def program(x):
    return x.sum(dtype=torch.bool)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
