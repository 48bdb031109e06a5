"""On CUDA signbit of a float64 negative zero is False."""

import torch


def make_inputs(device):
    return (torch.tensor([-0.0, 0.0, -3.0, 3.0], dtype=torch.float64, device=device),)


def program(x):
    return x.signbit()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
