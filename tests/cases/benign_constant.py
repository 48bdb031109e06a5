"""An in-graph fp16 constant keeps more precision than its dtype."""

import torch


def make_inputs(device):
    return (torch.full((4,), 0.1, dtype=torch.float16, device=device),)


def program(h):
    return h - torch.full((4,), 0.1, dtype=torch.float16, device=h.device)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
