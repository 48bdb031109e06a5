"""Writing a transposed copy back into its source is fused with the transposed read (reported on CUDA)."""

import torch


def make_inputs(device):
    return (torch.arange(70000 * 25, dtype=torch.float32, device=device).view(70000, 5, 5),)


def program(x):
    x.copy_(x.mT.clone())
    return x


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
