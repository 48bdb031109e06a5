"""fp16 cos rounds up to 1 in eager but stays just below 1 when fused, so floor differs by one."""

import torch


def make_inputs(device):
    return ((torch.arange(1, 9, device=device) / 512).half(),)


def program(x):
    return x.cos().floor()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
