# A write to a diagonal of a complex view is not seen by a later read
import torch


def program(x, y):  # x: float32[7]; y: float32[1, 3, 2]
    t0 = x + 1
    t1 = torch.view_as_complex(y).diagonal(2, 0, 1)
    t1.add_(1)
    return t0, t1 + 1


def run(function):
    x = torch.arange(1.0, 8.0)
    y = torch.arange(11.0, 17.0).view(1, 3, 2)
    out = function(x, y)
    return out[1]


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
