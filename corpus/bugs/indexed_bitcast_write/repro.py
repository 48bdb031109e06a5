# An indexed write through a bitcast of an input converts the values
import torch


def program(x, y):  # x: bfloat16[4]; y: float16[4]
    x.view(torch.float16)[[0, 1, 2, 3]] = y


def run(function):
    x = torch.arange(1.0, 5.0, dtype=torch.bfloat16)
    y = torch.arange(11.0, 15.0, dtype=torch.float16)
    function(x, y)
    return x


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
