# A padded max_pool2d() of a window of -inf picks the padding, and its backward pass indexes out of bounds
import torch


def f(x):
    return torch.nn.functional.max_pool2d(x, 3, stride=2, padding=1)


x = torch.full((4, 5, 5), -torch.inf, requires_grad=True)
f(x).sum().backward()
torch.compile(f)(x).sum().backward()
