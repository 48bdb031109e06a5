# Two clones of one temporary share memory
import torch


def program(x):  # x: float32[1]
    t0 = x + 1
    t1 = t0.clone()
    return t1, t0.clone()


def run(function):
    x = torch.tensor([1.0], dtype=torch.float32, device="cuda")
    out = function(x)
    return torch._C._is_alias_of(out[1], out[0])


expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
