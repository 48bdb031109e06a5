# With dynamic shapes, a returned view of an input that was written transposed has other strides
import torch


def program(x):  # x: float32[2, 4]
    t0 = x.transpose(1, 0)
    t0.add_(1)
    return t0.reshape((4, -1))[1:]


def run(function):
    x = torch.arange(1.0, 9.0).view(2, 4)
    return function(x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program, dynamic=True))
torch.testing.assert_close(actual, expected)
