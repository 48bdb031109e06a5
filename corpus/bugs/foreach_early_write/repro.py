# An in-place foreach op runs before an earlier read
import torch


def program(x, y):  # x: float32[]; y: float32[]
    t0 = x + y
    torch._foreach_add_([y], [x])
    return t0


def run(function):
    x = torch.tensor(1.0, dtype=torch.float32, device="cuda")
    y = torch.tensor(11.0, dtype=torch.float32, device="cuda")
    return function(x, y)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
