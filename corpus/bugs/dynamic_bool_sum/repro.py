# A sum with dtype=bool stores a count
import torch


def program(x):  # x: float32[2]
    return x.sum(0, dtype=torch.bool)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32, device="cuda")
    return function(x)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
