# The base of a summed diagonal_scatter gets no gradient
import torch


def program(x, y):  # x: float32[2]; y: float32[2, 2] with grad
    return torch.sum(y.diagonal_scatter(x, 0))


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    y = torch.arange(11.0, 15.0).view(2, 2).requires_grad_()
    out = function(x, y)
    out.sum().backward()
    return y.grad


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
