"""Adding a broadcast complex constant also adds its real part to the imaginary part."""

import torch


def make_inputs(device):
    return (torch.arange(6, dtype=torch.float32, device=device).view(3, 2).to(torch.complex64),)


def program(z):
    return z + torch.ones(3, 1, dtype=z.dtype, device=z.device)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
