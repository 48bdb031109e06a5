"""Splitting an empty tensor with split size zero divides by zero in the compiler."""

import torch


def make_inputs(device):
    return (torch.zeros(0, device=device),)


def program(x):
    return torch.unsafe_split(x + 1, 0)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
