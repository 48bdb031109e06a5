# A split that undoes a cat returns the cat's operands, unpromoted and uncopied
import torch


def program(x, y):  # x: float32[2, 1]; y: int32[2, 1]
    return torch.cat([x, y], 1).split([1, 1], 1)[1]


def run(function):
    x = torch.tensor([[1.0], [2.0]], dtype=torch.float32)
    y = torch.tensor([[11], [12]], dtype=torch.int32)
    out = function(x, y)
    return out.dtype


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
