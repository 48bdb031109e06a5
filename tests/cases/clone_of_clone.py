"""A clone of a view of a clone comes back aliasing the input."""

import torch


def make_inputs(device):
    return (torch.arange(1, 13, device=device).to(torch.bfloat16).reshape(3, 1, 4),)


def program(x):
    return x.clone().unsqueeze(0).clone()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
