"""Writing through an unfold with gaps zeroes the elements between windows."""

import torch


def make_inputs(device):
    return (torch.arange(1, 9, dtype=torch.float32, device=device),)


def program(x):
    x.unfold(0, 2, 3).mul_(2)
    return x.sum().sign()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
