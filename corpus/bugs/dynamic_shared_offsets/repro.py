# With dynamic shapes, inputs that share a storage keep the first call's offsets
import torch


def program(x, y):  # x: int32[4] with strides (5,); y: int32[4] at offset 1 in the storage of x
    x.add_(1)
    return y


def run(function):
    base = torch.arange(1, 17, dtype=torch.int32)
    x = base.as_strided((4,), (5,), 0)
    y = base.as_strided((4,), (1,), 1)
    function(x, y)
    base = torch.arange(11, 36, dtype=torch.int32)
    x = base.as_strided((4,), (8,), 0)
    y = base.as_strided((4,), (1,), 12)
    return function(x, y)


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager", dynamic=True))
torch.testing.assert_close(actual, expected)
