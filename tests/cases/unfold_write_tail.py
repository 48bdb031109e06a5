"""An in-place op on unfold() damages the elements that no window covers."""

import torch


def make_inputs(device):
    return (torch.arange(1, 6, device=device).to(torch.float32),)


def program(x):
    x.unfold(0, 2, 2).mul_(2)
    return x + 0


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
