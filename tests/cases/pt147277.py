"""unsafe_chunk of an empty tensor fails to compile."""

import torch


def make_inputs(device):
    return (torch.zeros(0, device=device),)


def program(x):
    return torch.unsafe_chunk(x + 1, 3)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
