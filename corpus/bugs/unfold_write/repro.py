# A write through unfold() zeroes the elements that no window covers
import torch


def program(x):  # x: float32[2]
    x.unfold(0, 1, 3).add_(1)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    function(x)
    return x


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager"))
torch.testing.assert_close(actual, expected)
