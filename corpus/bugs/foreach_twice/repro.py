# An in-place foreach op makes its target a leaf that requires grad
import torch


def program(x, y):  # x: float32[2] with strides (2,); y: float32[2] with grad
    torch._foreach_add_([x], [y])
    torch._foreach_add_([x], [y])


def run(function):
    base0 = torch.arange(1.0, 4.0)
    y = torch.tensor([11.0, 12.0], dtype=torch.float32).requires_grad_()
    x = base0.as_strided((2,), (2,), 0)
    function(x, y)


run(program)
run(torch.compile(program, backend="eager"))
