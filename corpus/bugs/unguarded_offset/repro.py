# as_strided() with an offset keeps the first call's offset of its input
import torch


def program(x):  # x: float32[35]
    return torch.as_strided_copy(x, (2,), (1,), storage_offset=26)


def run(function):
    x = torch.arange(1.0, 36.0)
    function(x)
    base = torch.arange(11.0, 47.0)
    x = base.as_strided((35,), (1,), 1)
    return function(x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program, dynamic=False))
torch.testing.assert_close(actual, expected)
