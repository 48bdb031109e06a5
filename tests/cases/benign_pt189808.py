"""sqrt of a negative number gives NaN on both paths but with a different sign bit, which a bitcast exposes."""

import torch


def make_inputs(device):
    return (-torch.arange(1, 33, dtype=torch.float32, device=device),)


def program(x):
    return x.sqrt().view(torch.int32)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
