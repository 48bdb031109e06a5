# ldexp does not promote its operands
import torch


def program(x, y):  # x: bfloat16[2]; y: float32[2]
    return torch.ldexp(x, y)


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.bfloat16)
    y = torch.tensor([11.0, 12.0], dtype=torch.float32)
    out = function(x, y)
    return out.dtype


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
