"""A bf16 quotient is compared unrounded with its own rounded maximum, so the tie count drops to zero."""

import torch


def make_inputs(device):
    return ((torch.arange(4 * 64, device=device) % 61 + 1).reshape(4, 64).bfloat16(),)


def program(x):
    y = x / 7.3
    return (y == y.amax(1, keepdim=True)).sum(1)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
