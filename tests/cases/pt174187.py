"""x + 0 is dropped although x is changed afterwards, so the result shows the change."""

import torch


def make_inputs(device):
    return (torch.arange(4, dtype=torch.float32, device=device),)


def program(x):
    y = x + torch.zeros_like(x)
    x.mul_(2)
    return y


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
