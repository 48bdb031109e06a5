"""An in-place flip is fused with a reduction and reads elements it has already overwritten."""

import torch


def make_inputs(device):
    grid = torch.arange(400, dtype=torch.float32, device=device).reshape(20, 20)
    return (grid, grid % 5)


def program(p, q):
    p.copy_(torch.flip(p, (1,)))
    return p + (q.sum(1) + q)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
