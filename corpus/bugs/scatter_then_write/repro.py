# A slice_scatter result is placed in the input, which a later write changes
import torch


def program(x, y):  # x: float32[2]; y: float32[1]
    t0 = x.slice_scatter(y, 0, 1, 2, 1)
    x.fill_(1)
    return t0


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32, device="cuda")
    y = torch.tensor([11.0], dtype=torch.float32, device="cuda")
    out = function(x, y)
    return torch._C._is_alias_of(out, x)


expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
