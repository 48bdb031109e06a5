"""Complex addition with a lazily conjugated operand fails to compile."""

import torch


def make_inputs(device):
    return (torch.arange(1, 5, dtype=torch.float32, device=device),)


def program(x):
    z = torch.complex(x, x)
    return z.conj() + z


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
