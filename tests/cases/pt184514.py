"""On CUDA a long uint8 scan starts its accumulator at -1, which Triton refuses for unsigned types."""

import torch


def make_inputs(device):
    return ((torch.arange(256 * 2048, device=device) % 7).to(torch.uint8).reshape(256, 2048),)


def program(x):
    return torch.cumsum(x, 1, dtype=torch.uint8)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
