# A cumsum() into 8 or 16 bits does not compile with Triton
import torch


def program(x):  # x: float32[2]
    return x.cumsum(0, dtype=torch.int8)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32, device="cuda")
    function(x)


run(program)
run(torch.compile(program, dynamic=True))
