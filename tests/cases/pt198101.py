"""A value computed from a bitcast of the input sees a later write to that input."""

import torch


def make_inputs(device):
    return (torch.arange(12, device=device).view(3, 4),)


def program(x):
    y = x.view(torch.int32) * 3
    y.add_(1)
    x[:, 1:3] = 7
    return y.view(torch.int64)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
