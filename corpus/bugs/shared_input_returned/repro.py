# A returned input that shares a storage gets the shape of its base
import torch


def program(
    x, y
):  # x: float16[2] with strides (0,); y: float16[2] with strides (2,) in the storage of x
    t0 = y.to(torch.float16)
    x[-1] = 2
    return t0


def run(function):
    base = torch.arange(1.0, 4.0, dtype=torch.float16)
    x = base.as_strided((2,), (0,), 0)
    y = base.as_strided((2,), (2,), 0)
    out = function(x, y)
    return out.shape


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
