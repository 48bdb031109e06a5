"""The gradient of a summed diagonal_scatter is zero everywhere, not only on the diagonal."""

import torch


def make_inputs(device):
    return (
        torch.ones(4, 4, device=device, requires_grad=True),
        torch.ones(4, device=device, requires_grad=True),
    )


def program(x, d):
    return torch.diagonal_scatter(x, d).sum()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
