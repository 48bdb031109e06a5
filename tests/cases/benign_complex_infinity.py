"""Eager turns the finite part of a complex sum into NaN; compiled keeps it."""

import torch


def make_inputs(device):
    return (
        torch.full((4,), 1 + 1j, device=device),
        torch.full((4,), complex(float("inf"), 1), device=device),
    )


def program(a, b):
    return a + b


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
