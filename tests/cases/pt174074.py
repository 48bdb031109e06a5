"""An indexed += with a repeated row applies the update twice, although both writes carry the same value."""

import torch


def make_inputs(device):
    return (torch.tensor([[3.0, 5.0]], device=device),)


def program(x):
    x[[0, 0]] = x[[0, 0]] * 3
    return x


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
