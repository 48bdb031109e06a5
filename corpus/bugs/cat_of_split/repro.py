# cat() of all the pieces of a split is the input itself
import torch


def program(x):  # x: float32[2, 4]
    return torch.cat(x.split([3, 1], 1), 1)


def run(function):
    x = torch.arange(1.0, 9.0).view(2, 4)
    out = function(x)
    return torch._C._is_alias_of(out, x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
