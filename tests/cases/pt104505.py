"""A write through as_strided of another view is refused (it used to be silently wrong)."""

import torch


def make_inputs(device):
    return (torch.arange(9, dtype=torch.float32, device=device).view(3, 3),)


def program(x):
    x.diagonal().as_strided((3,), (1,), 0).mul_(-1)
    return x + 1


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
