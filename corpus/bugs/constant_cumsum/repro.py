# cumsum() of a constant ignores dtype=
import torch

DEVICE = "cuda"


def program():
    return torch.full((1, 2), 2, dtype=torch.float16, device=DEVICE).cumsum(1, dtype=torch.bfloat16)


def run(function):
    out = function()
    return out.dtype


expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
