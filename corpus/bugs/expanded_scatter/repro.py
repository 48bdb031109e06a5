# A slice_scatter keeps the zero strides of its base, so a summed one gets no gradient
import torch


def program(x, y):  # x: float32[2] with strides (0,); y: float32[2]
    return x.slice_scatter(y, 0, None, 2, 1)


def run(function):
    base0 = torch.tensor([1.0], dtype=torch.float32, device="cuda")
    y = torch.tensor([11.0, 12.0], dtype=torch.float32, device="cuda")
    x = base0.as_strided((2,), (0,), 0)
    return function(x, y)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
