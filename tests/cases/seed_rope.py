"""Rotary embedding through complex views, sequence length 1, with a backward pass."""

import torch


def make_inputs(device):
    x = torch.ones(2, 1, 16, device=device)
    w = torch.eye(16, device=device).requires_grad_()
    k = torch.ones(2, 2, 8, 1, device=device)
    return x, w, k, torch.full((1, 4), 1j, dtype=torch.complex64, device=device)


def program(x, w, k, turn):
    q = torch.nn.functional.linear(x, w).view(2, 1, 2, 8).transpose(1, 2)
    pairs = torch.view_as_complex(q.reshape(2, 2, 1, 4, 2))
    q = torch.view_as_real(pairs * turn).flatten(3)
    return q.transpose(-1, -2) @ k.transpose(-1, -2)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
