"""Floor-dividing the smallest int32 by -1 kills the process with SIGFPE."""

import torch


def make_inputs(device):
    smallest = torch.iinfo(torch.int32).min
    return (
        torch.full((1,), smallest, dtype=torch.int32, device=device),
        torch.full((1,), -1, dtype=torch.int32, device=device),
    )


def program(top, bottom):
    return top // bottom


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
