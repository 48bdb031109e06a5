# Removing a hook from an intermediate fails an assertion
import torch


def f(x):
    y = x * 2
    y.register_hook(lambda grad: grad * 3).remove()
    return y + 1


torch.compile(f, backend="eager")(torch.ones(2, requires_grad=True))
