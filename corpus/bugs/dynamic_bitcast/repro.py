# With dynamic shapes, a returned view of a widening bitcast has the wrong shape
import torch


def program(x):  # x: int16[2, 2]
    return x.view(torch.float32).flatten()


def run(function):
    x = torch.arange(1, 5, dtype=torch.int16).view(2, 2)
    out = function(x)
    return out.shape


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager", dynamic=True))
assert actual == expected, (actual, expected)
