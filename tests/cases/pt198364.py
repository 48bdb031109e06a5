"""copysign with a transposed first operand returns contiguous strides."""

import torch


def make_inputs(device):
    return (
        torch.arange(6, dtype=torch.float32, device=device).view(3, 2).t(),
        -torch.ones(2, 3, device=device),
    )


def program(a, b):
    return torch.copysign(a, b)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
