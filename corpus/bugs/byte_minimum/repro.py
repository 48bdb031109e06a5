# A vectorised minimum or maximum of 8-bit integers takes in lanes of zeros
import torch


def program(x):  # x: uint8[16]
    return x.amin(0)


def run(function):
    x = torch.arange(1, 17, dtype=torch.uint8)
    return function(x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
