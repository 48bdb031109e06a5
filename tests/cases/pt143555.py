"""A right shift by the full bit width wraps the count instead of shifting everything out."""

import torch


def make_inputs(device):
    return (torch.tensor(777, device=device), torch.tensor(64, device=device))


def program(x, count):
    return x >> count


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
