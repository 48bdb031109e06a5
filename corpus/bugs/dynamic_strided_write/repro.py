# With dynamic shapes, a returned view of a written input that is not dense has other strides
import torch


def program(x):  # x: float32[2] with strides (2,) at offset 1
    t0 = x.chunk(2, 0)[1]
    x.add_(1)
    return t0


def run(function):
    base = torch.arange(1.0, 5.0)
    x = base.as_strided((2,), (2,), 1)
    return function(x)


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager", dynamic=True))
torch.testing.assert_close(actual, expected)
