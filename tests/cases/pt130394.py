"""A filled empty_strided output comes back dense."""

import torch


def make_inputs(device):
    return (torch.arange(12, dtype=torch.float32, device=device).view(4, 3),)


def program(x):
    y = torch.empty_strided((4, 3), (6, 1), device=x.device)
    y[:] = x * 2
    return y


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
