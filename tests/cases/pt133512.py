"""After an in-place op a strided input is treated as dense by as_strided_copy."""

import torch


def make_inputs(device):
    return (torch.arange(12, dtype=torch.float32, device=device)[::2],)


def program(x):
    x.mul_(3)
    return torch.as_strided_copy(x, (3,), (2,))


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
