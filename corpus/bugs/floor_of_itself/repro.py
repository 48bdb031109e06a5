# Floor division of floats uses an approximate quotient
import torch


def program(x):  # x: float32[2]
    return x // x


def run(function):
    x = torch.tensor([3.8027344, 5.2695312], dtype=torch.float32, device="cuda")
    return function(x)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
