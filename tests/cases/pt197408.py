"""After a write through a float view, diagonal_scatter stores converted values in an int input (add_ stands in for the custom op reported)."""

import torch


def make_inputs(device):
    return (
        torch.arange(9, dtype=torch.int32, device=device).view(3, 3),
        torch.full((3,), -1, dtype=torch.int32, device=device),
    )


def program(x, d):
    x.view(torch.float32).add_(1)
    y = torch.diagonal_scatter(x, d)
    x.copy_(y)
    return y


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
