# Triton cannot make a float8 constant
import torch


def program(x):  # x: float8_e4m3fn[2]
    return torch.full_like(x, 2)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float8_e4m3fn, device="cuda")
    function(x)


run(program)
run(torch.compile(program))
