# Multiplying by one returns the input itself
import torch


def program(x):  # x: float32[2]
    return x * 1


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    out = function(x)
    return torch._C._is_alias_of(out, x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
