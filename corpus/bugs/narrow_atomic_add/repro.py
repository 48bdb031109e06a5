# Triton has no atomic add for 8- and 16-bit integers
import torch


def program(x, y, z):  # x: int32[12]; y: int16[12]; z: int16[12]
    return z.scatter_add(0, x, y)


def run(function):
    x = torch.tensor([2, 1, 8, 8, 8, 11, 3, 7, 7, 11, 9, 11], dtype=torch.int32, device="cuda")
    y = torch.arange(11, 23, dtype=torch.int16, device="cuda")
    z = torch.arange(21, 33, dtype=torch.int16, device="cuda")
    function(x, y, z)


run(program)
run(torch.compile(program))
