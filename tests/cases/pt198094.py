"""A slice_scatter result is placed in the input buffer and wiped by a later write to the input."""

import torch


def make_inputs(device):
    return (
        torch.arange(8, dtype=torch.float32, device=device),
        torch.full((2,), -3.0, device=device),
    )


def program(x, s):
    y = torch.slice_scatter(x, s, 0, 2, 4)
    x.fill_(9)
    return y


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
