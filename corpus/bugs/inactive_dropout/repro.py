# An inactive dropout returns a copy, so a write through it is lost
import torch


def program(x):  # x: float32[2]
    return torch.nn.functional.dropout(x, 0.5, False)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32, device="cuda")
    out = function(x)
    return torch._C._is_alias_of(out, x)


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager"))
assert actual == expected, (actual, expected)
