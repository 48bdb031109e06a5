# as_strided() of a view of a temporary forgets the view's offset
import torch


def program(x):  # x: float32[8]
    return (x + 1)[7].as_strided((1, 1), (2, 3))


def run(function):
    x = torch.arange(1.0, 9.0)
    return function(x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
