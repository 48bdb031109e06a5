"""unsqueeze_ on a no-op contiguous() of the input breaks guard creation."""

import torch


def make_inputs(device):
    return (torch.arange(6, dtype=torch.float32, device=device).view(2, 3),)


def program(x):
    x.contiguous().unsqueeze_(2)
    return x


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
