"""A widening bitcast of a filled tensor does not compile."""

import torch


def make_inputs(device):
    return (torch.arange(1, 9, device=device).to(torch.bfloat16).reshape(1, 8),)


def program(x):
    return x[:1].fill_(3).view(torch.float32)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
