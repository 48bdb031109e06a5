# as_strided counts an input's offset twice
import torch


def program(x):  # x: float32[3] at offset 3
    return torch.as_strided_copy(x, (1, 2), (3, 2), storage_offset=3)


def run(function):
    base = torch.arange(1.0, 7.0)
    x = base.as_strided((3,), (1,), 3)
    return function(x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
