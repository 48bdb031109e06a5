"""After index_put_, adding a flipped copy in place reads elements already overwritten."""

import torch


def make_inputs(device):
    return (
        torch.arange(32, dtype=torch.float32, device=device).view(4, 8),
        torch.tensor([1], device=device),
    )


def program(x, i):
    x[i] = -1.0
    x.add_(x.flip(0))
    return x


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
