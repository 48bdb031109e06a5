"""A float8 scaled matmul with a row-major right operand works in CPU eager but is refused when compiled."""

import torch


def make_inputs(device):
    grid = (torch.arange(16 * 16, device=device) % 4).float().reshape(16, 16)
    return (
        grid.to(torch.float8_e4m3fn),
        grid.to(torch.float8_e4m3fn),
        torch.ones(1, device=device),
    )


def program(a, b, scale):
    return torch._scaled_mm(a, b, scale, scale, out_dtype=torch.float32)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
