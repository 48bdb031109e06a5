# Nearest interpolation reads other pixels than eager if a scale leaves the size as it is
import torch


def program(x):  # x: float32[2, 1, 2, 2]
    return torch.nn.functional.interpolate(x, None, (1.3, 1.3), "nearest")


def run(function):
    x = torch.arange(1.0, 9.0).view(2, 1, 2, 2)
    return function(x)


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager"))
torch.testing.assert_close(actual, expected)
