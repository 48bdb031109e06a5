# An element of an input that overlaps a written one is read at the wrong offset
import torch


def program(x, y):  # x: float32[2] at offset 127; y: float32[16] at offset 128 in the storage of x
    x.add_(1)
    return y[12]


def run(function):
    base = (torch.arange(1.0, 145.0) % 100 + 0.0).to(torch.float32)
    x = base.as_strided((2,), (1,), 127)
    y = base.as_strided((16,), (1,), 128)
    return function(x, y)


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager"))
torch.testing.assert_close(actual, expected)
