"""Summing a slice_scatter over the scattered dim gives a zero gradient for the base."""

import torch


def make_inputs(device):
    return (
        torch.ones(3, 6, 4, device=device, requires_grad=True),
        torch.ones(3, 2, 4, device=device, requires_grad=True),
    )


def program(x, s):
    return torch.slice_scatter(x, s, 1, 0, 2).sum(1)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
