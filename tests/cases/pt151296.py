"""select_scatter with a source of another dtype fails to compile."""

import torch


def make_inputs(device):
    return (
        torch.arange(6, dtype=torch.float32, device=device).view(2, 3),
        torch.arange(3, device=device),
    )


def program(x, s):
    return torch.select_scatter(x, s, 0, 1)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
