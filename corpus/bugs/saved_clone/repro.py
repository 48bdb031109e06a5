# The backward pass reads a written input instead of its clone
import torch


def program(x, y):  # x: float32[2, 2] with grad; y: float32[2, 2]
    t0 = y.clone()
    y.add_(1)
    return torch.mm(t0, x)


def run(function):
    x = torch.arange(1.0, 5.0).view(2, 2).requires_grad_()
    y = torch.arange(11.0, 15.0).view(2, 2)
    out = function(x, y)
    out.sum().backward()
    return x.grad


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
