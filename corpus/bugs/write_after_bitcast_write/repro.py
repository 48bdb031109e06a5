# After a write through a bitcast, a write through another view computes in the wrong dtype
import torch


def program(x):  # x: float16[2, 2]
    x.view(torch.int16).mul_(4)
    x.diagonal(0, 1, 0).add_(1)


def run(function):
    x = torch.tensor([[0.0, 0.0], [0.0, 0.0]], dtype=torch.float16)
    function(x)
    return x


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
