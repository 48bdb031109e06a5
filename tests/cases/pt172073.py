"""Adding a zero-dimensional complex constant to itself fails in constant folding."""

import torch


def make_inputs(device):
    return (torch.ones(1, device=device),)


def program(x):
    z = torch.full((), 1.5, dtype=torch.complex64, device=x.device)
    return z + z


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
