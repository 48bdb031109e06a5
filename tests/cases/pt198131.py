"""A full-slice copy between inputs happens after a later write to its source."""

import torch


def make_inputs(device):
    return (
        torch.zeros(2, 3, device=device),
        torch.arange(6, dtype=torch.float32, device=device).view(2, 3),
    )


def program(a, b):
    a[0:, :] = b[0:, :]
    b.mul_(2)
    return b


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
