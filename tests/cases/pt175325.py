"""as_strided without an offset on a column slice of a matmul result ignores where the slice starts."""

import torch


def make_inputs(device):
    return (
        torch.arange(4, dtype=torch.float32, device=device).view(2, 2),
        torch.arange(12, dtype=torch.float32, device=device).view(2, 6),
    )


def program(x, w):
    return (x @ w)[:, 3:].as_strided((2, 2), (6, 1)) * 2


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
