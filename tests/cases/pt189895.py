"""On CUDA a pad fused into a split reduction loses its boundary test, so the leading zero becomes the total."""

import torch


def make_inputs(device):
    return (torch.ones(1, 16384, dtype=torch.int64, device=device),)


def program(mask):
    lengths = mask.sum(1, dtype=torch.int32)
    return torch.nn.functional.pad(lengths.cumsum(0, dtype=torch.int32), (1, 0))


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
