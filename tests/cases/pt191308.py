"""A small int8 batched matmul returns int64."""

import torch


def make_inputs(device):
    return (
        torch.ones(1, 1, 3, dtype=torch.int8, device=device),
        torch.ones(1, 3, 2, dtype=torch.int8, device=device),
    )


def program(a, b):
    return a @ b


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
