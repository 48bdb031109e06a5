# No guard tells whether two lists are one
import torch


def program(x, items, other):  # x: float32[2]
    t0 = x + 1
    other[0], items[-1] = [1, 2][-1], [1, 2][0]
    return t0


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    items = [1, 2, 3]
    other = [1, 2, 3]
    function(x, items, other)
    x = torch.tensor([11.0, 12.0], dtype=torch.float32)
    items = [1, 2, 3]
    other = items
    function(x, items, other)
    return repr(items)


expected = run(program)
actual = run(torch.compile(program, backend="eager", dynamic=True))
assert actual == expected, (actual, expected)
