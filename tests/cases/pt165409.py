"""An idempotent in-place op on overlapping unfold windows is refused."""

import torch


def make_inputs(device):
    return (torch.arange(-3, 4, dtype=torch.float32, device=device),)


def program(x):
    return (x * 2).unfold(0, 3, 2).abs_()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
