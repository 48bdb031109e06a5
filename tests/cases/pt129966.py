"""view_copy to a narrower dtype converts the values and keeps the old shape."""

import torch


def make_inputs(device):
    return (torch.arange(3, dtype=torch.int32, device=device) + 70000,)


def program(x):
    return torch.view_copy(x, torch.int8)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
