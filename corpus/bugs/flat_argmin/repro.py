# argmin() over all dims of a single row does not compile
import torch


def program(x):  # x: float32[1, 2]
    return x.argmin(None)


def run(function):
    x = torch.tensor([[1.0, 2.0]], dtype=torch.float32, device="cuda")
    function(x)


run(program)
run(torch.compile(program))
