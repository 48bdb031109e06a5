"""slice_scatter with a source of another dtype fails to compile."""

import torch


def make_inputs(device):
    return (torch.arange(3, device=device),)


def program(s):
    return torch.slice_scatter(torch.zeros(3, device=s.device), s, 0)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
