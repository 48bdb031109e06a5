"""An indexed write to a reshaped clone goes to the original input."""

import torch


def make_inputs(device):
    return (torch.arange(4, device=device),)


def program(x):
    y = x.clone().view(1, 4)
    y[:, [3, 1]] = y[:, [1, 3]]
    return y


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
