# A view of a stacked temporary aliases the stack
import torch


def program(
    x0, x1, x2, x3
):  # x0: float32[8, 2]; x1: int32[2]; x2: float32[2, 2]; x3: float32[8, 2]
    t0 = x0.index_add(0, x1, x2)
    t1 = torch.stack([t0, x3], 0)
    return t1, t0[7]


def run(function):
    x0 = torch.arange(1.0, 17.0).view(8, 2)
    x1 = torch.tensor([1, 3], dtype=torch.int32)
    x2 = torch.arange(21.0, 25.0).view(2, 2)
    x3 = torch.arange(31.0, 47.0).view(8, 2)
    out = function(x0, x1, x2, x3)
    return torch._C._is_alias_of(out[1], out[0])


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
