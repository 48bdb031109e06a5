# A scatter into a constant loses its dtype
import torch

DEVICE = "cuda"


def program(x):  # x: int32[2, 1]
    return torch.full((2, 1), 2, dtype=torch.float64, device=DEVICE).scatter(1, x, 2)


def run(function):
    x = torch.tensor([[0], [0]], dtype=torch.int32, device="cuda")
    out = function(x)
    return out.dtype


expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
