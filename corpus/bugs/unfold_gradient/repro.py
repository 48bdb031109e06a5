# A returned unfold() whose windows overlap gives a wrong gradient
import torch


def f(x):
    return (x + 1).unfold(0, 4, 2)


def gradient(function):
    x = torch.ones(8, requires_grad=True)
    function(x).backward(torch.arange(12.0).view(3, 4))
    return x.grad


torch.testing.assert_close(gradient(torch.compile(f, backend="aot_eager")), gradient(f))
