# any() of uint8 gives bool
import torch


def program(x):  # x: uint8[2]
    return x.any(0)


def run(function):
    x = torch.tensor([1, 2], dtype=torch.uint8)
    out = function(x)
    return out.dtype


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
