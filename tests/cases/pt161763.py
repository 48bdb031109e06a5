"""Negating a uint8 constant made inside the graph does not wrap before it is promoted to float."""

import torch


def make_inputs(device):
    return (torch.arange(4, dtype=torch.float32, device=device),)


def program(x):
    k = torch.tensor(3, dtype=torch.uint8, device=x.device)
    return x + (-k)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
