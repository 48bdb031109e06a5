# A returned bitcast of a returned temporary is a copy
import torch


def program(x):  # x: float32[2, 2]
    t0 = x + 1
    t1 = t0.view(torch.int8)
    return t1, t0.flatten()


def run(function):
    x = torch.arange(1.0, 5.0).view(2, 2)
    out = function(x)
    return torch._C._is_alias_of(out[1], out[0])


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
