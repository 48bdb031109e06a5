"""Cloning an input with the lazy negation bit loses the sign."""

import torch


def make_inputs(device):
    x = torch.arange(1, 5, dtype=torch.float32, device=device)
    return (torch.complex(x, x).conj().imag,)


def program(x):
    return x.clone()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
