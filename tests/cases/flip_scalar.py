"""flip() of a 0-dim tensor does not compile."""

import torch


def make_inputs(device):
    return (torch.arange(1, 17, device=device).to(torch.float32),)


def program(x):
    return x.sum(0).flip(0)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
