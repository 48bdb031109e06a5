"""Adding empty slices of a complex tensor fails to compile."""

import torch


def make_inputs(device):
    return (torch.ones(3, 1, dtype=torch.complex128, device=device),)


def program(z):
    return z[:, 1:] + z[:, :-1]


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
