# A copy between inputs happens after a later write to its source
import torch


def program(x, y):  # x: float32[2]; y: float32[2]
    t0 = x + 1
    y.copy_(x)
    x.add_(1)
    return t0


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    y = torch.tensor([11.0, 12.0], dtype=torch.float32)
    function(x, y)
    return y


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
