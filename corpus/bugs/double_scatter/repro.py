# A scatter into a float64 constant rounds it to float32
import torch

DEVICE = "cpu"


def program(x):  # x: int32[1, 1]
    return torch.full((2, 1), 7.3, dtype=torch.float64, device=DEVICE).scatter(0, x, 2)


def run(function):
    x = torch.tensor([[1]], dtype=torch.int32)
    return function(x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected, rtol=0, atol=0)
