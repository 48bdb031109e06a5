"""Two dtype views of one temporary no longer share memory."""

import torch


def make_inputs(device):
    return (torch.arange(1, 13, device=device).to(torch.int8).reshape(3, 1, 4),)


def program(x):
    a = x * 0.5
    return a.view(torch.int32), a.view(torch.uint8)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
