# A clone of an input that was just scattered into is the input itself
import torch


def program(x, y):  # x: float32[1]; y: int64[2]
    x.index_fill_(0, y, 2)
    return x.clone()


def run(function):
    x = torch.tensor([1.0], dtype=torch.float32)
    y = torch.tensor([0, 0], dtype=torch.int64)
    out = function(x, y)
    return torch._C._is_alias_of(out, x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
