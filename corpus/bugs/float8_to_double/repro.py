# Triton cannot cast float8 to float64
import torch


def program(x, y):  # x: float8_e5m2[2]; y: float64[2]
    y.copy_(x)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float8_e5m2, device="cuda")
    y = torch.tensor([11.0, 12.0], dtype=torch.float64, device="cuda")
    function(x, y)


run(program)
run(torch.compile(program))
