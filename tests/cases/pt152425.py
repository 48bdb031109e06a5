"""A write to the last element of an expanded scalar is lost."""

import torch


def make_inputs(device):
    return (torch.arange(3, device=device)[1],)


def program(x):
    y = x.expand(2)
    y[-1] = 7
    return y


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
