"""Two clones of one temporary come back as the same memory."""

import torch


def make_inputs(device):
    return (torch.arange(1, 9, device=device).to(torch.int64),)


def program(x):
    a = x + x
    return a.clone(), a.clone()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
