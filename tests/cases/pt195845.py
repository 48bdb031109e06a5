"""On CUDA a fused row and column reduction adds masked-off rows into the column sums."""

import torch


def make_inputs(device):
    return (torch.zeros(40961, 129, dtype=torch.bfloat16, device=device),)


def program(x):
    shifted = x + 1
    return shifted.amax(1), shifted.float().sum(0)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
