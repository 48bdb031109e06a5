"""max indices are wrong when the reduced sum mixes a transposed and a contiguous operand."""

import torch


def make_inputs(device):
    scattered = (torch.arange(256, device=device) * 37 % 256).float().reshape(16, 16)
    return (scattered.t(), torch.ones(16, 16, device=device))


def program(p, q):
    best = torch.max(p + q, 1)
    return best.values, best.indices


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
