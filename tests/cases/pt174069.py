"""On CUDA max over a bool dimension returns the wrong index."""

import torch


def make_inputs(device):
    late = torch.arange(8, device=device) >= 5
    return (late[None, :, None].expand(3, 8, 32).contiguous(),)


def program(flags):
    return torch.max(flags, 1, keepdim=True).indices


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
