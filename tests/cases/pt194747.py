"""Mutating an input that overlaps another input of a different dtype is refused."""

import torch


def make_inputs(device):
    x = torch.arange(8, dtype=torch.float32, device=device)
    return (x, x.view(torch.int32))


def program(x, bits):
    x.mul_(2)
    return bits + 1


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
