"""A narrowing bitcast of a computed tensor whose last size is 1 does not compile."""

import torch


def make_inputs(device):
    return (torch.arange(1, 13, device=device).to(torch.float32).reshape(3, 1, 4),)


def program(x):
    return x.sum(2).view(torch.int16)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
