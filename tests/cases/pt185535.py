"""cat of a 1-D empty tensor and a higher-rank empty tensor along a negative dim fails to compile."""

import torch


def make_inputs(device):
    return (torch.zeros(0, device=device), torch.zeros(2, 0, 3, device=device))


def program(a, b):
    return torch.cat([a, b], -2)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
