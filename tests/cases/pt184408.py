"""On CUDA truncating division uses an approximate quotient, so exact multiples come out one too low."""

import torch


def make_inputs(device):
    n = torch.arange(1, 65, dtype=torch.float32, device=device)
    return (n[:, None] * n, n)


def program(top, bottom):
    return top.div(bottom, rounding_mode="trunc")


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
