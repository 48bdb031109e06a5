# An in-place foreach op on a view is left out of the backward pass
import torch


def program(x, y):  # x: float32[2]; y: float32[2] with grad
    t0 = torch.view_as_real(torch.view_as_complex(x + 1))
    torch._foreach_mul_([t0], [y])
    return t0


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    y = torch.tensor([11.0, 12.0], dtype=torch.float32).requires_grad_()
    out = function(x, y)
    out.sum().backward()
    return y.grad


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager"))
torch.testing.assert_close(actual, expected)
