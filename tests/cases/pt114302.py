"""A write to one element of an expanded view gives wrong values."""

import torch


def make_inputs(device):
    return (torch.arange(1, 5, device=device),)


def program(x):
    y = x.expand(2, 4)
    y[0, 1] = -5
    return y


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
