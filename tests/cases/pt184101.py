"""Backward through abs of a transposed complex tensor fails a stride assertion."""

import torch


def make_inputs(device):
    return (torch.full((3, 5), 1 + 2j, device=device, requires_grad=True),)


def program(z):
    return z.t().abs().sum()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
