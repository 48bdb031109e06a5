"""A float32 -> bf16 -> float32 round trip is dropped, so the compiled result keeps more precision."""

import torch


def make_inputs(device):
    return (torch.arange(1, 17, device=device) / 7,)


def program(x):
    return x.bfloat16().float()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
