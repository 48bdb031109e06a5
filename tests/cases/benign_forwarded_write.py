"""A value written to an fp16 input is read back unrounded."""

import torch


def make_inputs(device):
    return (
        torch.full((4,), 1.0, dtype=torch.float16, device=device),
        torch.full((4,), 2**-12, dtype=torch.float16, device=device),
    )


def program(h, y):
    h.add_(y)
    return h.float()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
