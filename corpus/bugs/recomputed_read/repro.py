# The backward pass recomputes a value from an input that was written since
import torch


def program(x, y, z):  # x: float32[1]; y: float32[2] with grad; z: float32[2]
    t0 = z + x
    x.add_(1)
    return t0 * y


def run(function):
    x = torch.tensor([1.0], dtype=torch.float32)
    y = torch.tensor([11.0, 12.0], dtype=torch.float32).requires_grad_()
    z = torch.tensor([21.0, 22.0], dtype=torch.float32)
    out = function(x, y, z)
    out.sum().backward()
    return y.grad


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
