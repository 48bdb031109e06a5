"""Two complex views of one temporary no longer share memory."""

import torch


def make_inputs(device):
    return (torch.arange(1, 65, device=device).to(torch.float32).reshape(8, 8),)


def program(x):
    a = torch.maximum(x, x)
    return torch.view_as_complex(a.reshape(-1, 2)), torch.view_as_complex(a.reshape(-1, 2))


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
