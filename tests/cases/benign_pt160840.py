"""The interpolate decomposition rounds near-ties differently, so a following argmin picks another index."""

import torch


def make_inputs(device):
    return ((torch.arange(1, 17, device=device) / 7).reshape(16, 1, 1, 1).repeat(1, 1, 3, 3),)


def program(x):
    return torch.nn.functional.interpolate(x, size=(7, 11), mode="bilinear").flatten(1).argmin(1)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
