"""Multiplying by one returns the input itself, not a new tensor."""

import torch


def make_inputs(device):
    return (torch.arange(8, dtype=torch.float32, device=device),)


def program(x):
    return x * 1.0


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
