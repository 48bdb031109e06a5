"""Backward inherits the caller's autocast, so a float32 island's gradient overflows in float16."""

import torch


def program(x, w):
    with torch.autocast("cpu", enabled=False):
        return (x @ w) * 32768


x = torch.full((2, 3), 4.0)
w = torch.full((3, 1), 0.25, requires_grad=True)
with torch.autocast("cpu", dtype=torch.float16):
    y = torch.compile(program)(x, w)
y.sum().backward()
