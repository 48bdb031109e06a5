"""A bf16 mm followed by a float32 add is fused into an addmm with mismatched dtypes."""

import torch


def make_inputs(device):
    grid = (torch.arange(256, device=device) % 3).reshape(16, 16)
    return (grid.bfloat16(), grid.bfloat16(), grid.float())


def program(a, b, bias):
    return torch.mm(a, b) + bias


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
