"""A write through the result of an inactive dropout never reaches the input."""

import torch


def make_inputs(device):
    return (torch.arange(1, 5, dtype=torch.float32, device=device),)


def program(x):
    y = torch.nn.functional.dropout(x, 0.3, training=False)
    y.mul_(2)
    return y + 1


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
