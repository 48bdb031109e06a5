"""A write through a transposed narrowing bitcast does not compile."""

import torch


def make_inputs(device):
    return (torch.arange(1, 33, device=device).to(torch.float16).reshape(2, 4, 4),)


def program(x):
    x.view(torch.int8).transpose(1, 2).add_(1)
    return x


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
