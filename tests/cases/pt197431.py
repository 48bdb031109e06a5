"""as_strided on a strided slice of an intermediate reads past the smaller buffer the compiler allocated."""

import torch


def make_inputs(device):
    return (torch.full((1, 1), 7.0, device=device),)


def program(x):
    return x.repeat(4, 2)[:, ::2].as_strided((4, 2), (2, 1))


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
