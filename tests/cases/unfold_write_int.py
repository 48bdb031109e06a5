"""An in-place op on unfold() of an integer tensor does not compile."""

import torch


def make_inputs(device):
    return (torch.arange(1, 9, device=device).to(torch.int8),)


def program(x):
    return x.unfold(0, 2, 2).add_(1)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
