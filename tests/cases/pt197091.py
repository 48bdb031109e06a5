"""ldexp of a half mantissa and a float32 exponent is not promoted."""

import torch


def make_inputs(device):
    return (
        torch.ones(4, dtype=torch.float16, device=device),
        torch.arange(4, dtype=torch.float32, device=device),
    )


def program(m, e):
    return torch.ldexp(m, e)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
