# The backward pass of antialiased interpolation does not compile with dynamic shapes
import torch


def program(x):  # x: float32[2, 1, 2, 2] with grad
    return torch.nn.functional.interpolate(
        x, None, (1.5, 1.5), "bicubic", align_corners=False, antialias=True
    )


def run(function):
    x = torch.arange(1.0, 9.0).view(2, 1, 2, 2).requires_grad_()
    out = function(x)
    out.sum().backward()


run(program)
run(torch.compile(program, backend="aot_eager", dynamic=True))
