# softmax() after layer_norm() ignores its dtype argument
import torch


def program(x):  # x: float64[2, 1]
    return torch.nn.functional.layer_norm(x, (2, 1)).softmax(1, dtype=torch.float32)


def run(function):
    x = torch.tensor([[1.0], [2.0]], dtype=torch.float64)
    out = function(x)
    return out.dtype


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
assert actual == expected, (actual, expected)
