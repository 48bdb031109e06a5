# cat() of integers and an empty float vector that requires grad does not compile
import torch


def f(x, y):
    return torch.cat([y, x, y])


x, y = torch.ones(0, requires_grad=True), torch.ones(2, dtype=torch.int32)
torch.testing.assert_close(torch.compile(f)(x, y), f(x, y))
