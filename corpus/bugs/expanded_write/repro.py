# A write through expand() is replayed as a difference, which fails for bool and infinities
import torch


def program(x):  # x: float32[2, 2]
    x.expand((1, -1, -1)).add_(1)


def run(function):
    x = torch.tensor([[0.0, float("inf")], [3.5, 2.75]], dtype=torch.float32)
    function(x)
    return x


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager"))
torch.testing.assert_close(actual, expected)
