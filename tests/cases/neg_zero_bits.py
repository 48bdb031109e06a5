"""Negating zero loses the sign bit, which a bitcast exposes."""

import torch


def make_inputs(device):
    return (torch.zeros(4, device=device),)


def program(x):
    return (-x).view(torch.int32)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
