# Triton cannot cast an integer straight to float8
import torch


def program(x):  # x: int32[]
    return x.to(torch.float8_e4m3fn)


def run(function):
    x = torch.tensor(1, dtype=torch.int32, device="cuda")
    function(x)


run(program)
run(torch.compile(program))
