"""copy_ into a bitcast view of an input stores converted values, not the bits."""

import torch


def make_inputs(device):
    return (
        torch.ones(64, dtype=torch.bfloat16, device=device),
        torch.full((64,), 5, dtype=torch.int16, device=device).view(torch.uint16),
    )


def program(x, bits):
    x.view(torch.uint16).copy_(bits)
    return bits


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
