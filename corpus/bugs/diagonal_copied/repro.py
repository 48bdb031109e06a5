# A returned diagonal of a returned temporary is a copy
import torch


def program(x):  # x: float32[1]
    t0 = (x + 1).reshape((-1, 1))
    return t0.diagonal(0, 0, 1), t0


def run(function):
    x = torch.tensor([1.0], dtype=torch.float32)
    out = function(x)
    return torch._C._is_alias_of(out[1], out[0])


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
