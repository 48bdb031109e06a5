# cat() leaves an empty vector out of its type promotion
import torch


def program(x, y):  # x: float32[0]; y: float16[0, 1]
    return torch.cat([x, y, y], -1)


def run(function):
    x = torch.zeros((0,), dtype=torch.float32)
    y = torch.zeros((0, 1), dtype=torch.float16)
    out = function(x, y)
    return out.dtype


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager_decomp_partition"))
assert actual == expected, (actual, expected)
