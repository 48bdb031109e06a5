# The backward pass of max_pool2d() without a batch dim does not compile
import torch


def program(x):  # x: float32[3, 3, 3] with grad
    return torch.nn.functional.max_pool2d(x, (3, 3))


def run(function):
    x = torch.arange(1.0, 28.0).view(3, 3, 3).requires_grad_()
    out = function(x)
    out.sum().backward()


torch.set_num_threads(1)
run(program)
run(torch.compile(program))
