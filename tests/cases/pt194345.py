"""On CUDA float remainder lands far outside [0, divisor) when the quotient is huge."""

import torch


def make_inputs(device):
    return (torch.arange(1, 9, device=device) * 1e10, torch.full((8,), 1e-20, device=device))


def program(top, bottom):
    return top % bottom


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
