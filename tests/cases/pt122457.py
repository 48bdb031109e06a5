"""A buffer still visible through a complex view is reused for another result."""

import torch


def make_inputs(device):
    return (torch.arange(8, dtype=torch.float32, device=device).view(4, 2),)


def program(x):
    z = torch.view_as_complex(x * 2)
    return torch.view_as_real(z) + 3, torch.view_as_real(z + 1)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
