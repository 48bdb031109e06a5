"""An fp16 sum stays unrounded through a bitcast there and back."""

import torch


def make_inputs(device):
    return (
        torch.full((4,), 1.0, dtype=torch.float16, device=device),
        torch.full((4,), 2**-12, dtype=torch.float16, device=device),
    )


def program(h, y):
    return (h + y).view(torch.int16).view(torch.float16).float()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
