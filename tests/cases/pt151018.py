"""On CUDA a cast from an integer straight to float8 is rejected by Triton."""

import torch


def make_inputs(device):
    return (torch.arange(8, dtype=torch.int32, device=device),)


def program(x):
    return x.to(torch.float8_e5m2)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
