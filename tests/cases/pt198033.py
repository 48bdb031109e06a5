"""An in-place foreach add of a flipped copy reads the tensor while overwriting it."""

import torch


def make_inputs(device):
    return (torch.arange(32, dtype=torch.float32, device=device).view(4, 8),)


def program(x):
    torch._foreach_add_([x], [x.flip(0)])
    return x


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
