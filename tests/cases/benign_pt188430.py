"""Repeated reciprocals of attention-style outputs near zero magnify float32 rounding noise."""

import torch


def make_inputs(device):
    t = torch.arange(32 * 64, dtype=torch.float32).reshape(32, 64)
    return (torch.sin(t * 0.7).to(device), torch.cos(t * 1.9).to(device))


def program(scores, values):
    mixed = (torch.softmax(scores, 1) * values).sum(1)
    return mixed.reciprocal().reciprocal().reciprocal()


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
