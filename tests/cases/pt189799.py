"""Adding zeros is dropped, so a negative zero keeps its sign."""

import torch


def make_inputs(device):
    return (torch.full((4,), -0.0, device=device),)


def program(x):
    return (x + torch.zeros_like(x)).reciprocal()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
