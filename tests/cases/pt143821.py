"""On CUDA masking the int16 bits of a 0-dim bf16 value fails because the bitcast result is widened to float32."""

import torch


def make_inputs(device):
    return (torch.tensor(1.75, dtype=torch.bfloat16, device=device),)


def program(x):
    return (x.view(torch.int16) & 0x7F80).view(torch.bfloat16)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
