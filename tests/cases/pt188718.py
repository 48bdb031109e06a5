"""view_as_complex of a transposed input fails in code generation (reported on CUDA)."""

import torch


def make_inputs(device):
    return (torch.arange(12, dtype=torch.float32, device=device).view(2, 3, 2).transpose(0, 1),)


def program(x):
    return torch.view_as_complex(x)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
