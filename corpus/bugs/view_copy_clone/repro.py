# A clone of a view_copy is a view of the input
import torch


def program(x):  # x: int32[2]
    return torch.view_copy(x, torch.float16).clone()


def run(function):
    x = torch.tensor([1, 2], dtype=torch.int32, device="cuda")
    out = function(x)
    return torch._C._is_alias_of(out, x)


expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
