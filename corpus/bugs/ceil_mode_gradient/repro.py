# The gradient of avg_pool2d() with ceil_mode has the wrong divisor
import torch


def program(x):  # x: float32[3, 2, 3] with grad
    return torch.nn.functional.avg_pool2d(x, (2, 3), padding=1, ceil_mode=True)


def run(function):
    x = torch.arange(1.0, 19.0).view(3, 2, 3).requires_grad_()
    out = function(x)
    out.sum().backward()
    return x.grad


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
