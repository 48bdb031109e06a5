# A copy into an input reads the elements that it has already overwritten
import torch


def program(x):  # x: float32[4]
    t0 = x[::2] + 1
    x.reshape((-1, 2, 2)).copy_(t0)


def run(function):
    x = torch.arange(1.0, 5.0)
    function(x)
    return x


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
