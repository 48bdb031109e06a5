# pad() rounds its float64 value to float32
import torch


def program(x):  # x: float64[2]
    return torch.nn.functional.pad(x, (0, 1), value=0.1)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float64, device="cuda")
    return function(x)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected, rtol=0, atol=0)
