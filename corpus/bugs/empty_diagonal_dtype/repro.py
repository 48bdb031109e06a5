# An empty diagonal of a bitcast has the dtype from before the bitcast
import torch


def program(x):  # x: int32[2, 2]
    t0 = (x + 1).view(torch.float32)
    return t0, t0.diagonal(2, 1, 0)


def run(function):
    x = torch.arange(1, 5, dtype=torch.int32).view(2, 2)
    out = function(x)
    return out[1].dtype


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
