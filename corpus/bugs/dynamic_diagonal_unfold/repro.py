# With dynamic shapes, unfold() of a diagonal reads other elements
import torch


def f(x):
    return x.reshape(-1, x.shape[1]).diagonal().unfold(0, 3, 3)


x = torch.arange(12).view(4, 3)
torch.testing.assert_close(torch.compile(f, dynamic=True)(x), f(x))
