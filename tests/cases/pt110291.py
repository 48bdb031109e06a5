"""An in-place add through a lazily negated view gives wrong values."""

import torch


def make_inputs(device):
    return (torch.arange(1, 5, dtype=torch.float32, device=device),)


def program(x):
    return x._neg_view().add_(2)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
