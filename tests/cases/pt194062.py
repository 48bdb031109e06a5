"""full() skips the cast to bool when its fill value is symbolic, so the sum counts the raw number."""

import torch


def make_inputs(device):
    return (torch.ones(5, device=device),)


def program(x):
    return torch.full((3,), x.shape[0], dtype=torch.bool, device=x.device).sum()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=True)(*make_inputs(device))
