"""view_copy to a wider dtype converts the values and keeps the old shape."""

import torch


def make_inputs(device):
    return (torch.arange(6, dtype=torch.float32, device=device),)


def program(x):
    return torch.view_copy(x, torch.float64)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
