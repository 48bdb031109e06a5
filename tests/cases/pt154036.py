"""Compiling vmap of an already compiled function drops the vmap, so the Jacobian has the wrong shape."""

import torch


def slope(t):
    return torch.func.jacrev(lambda u: u * u)(t)


inner = torch.compile(slope, backend="eager", fullgraph=True)
y = torch.compile(torch.vmap(inner), backend="eager", fullgraph=True)(torch.arange(1.0, 4.0))
