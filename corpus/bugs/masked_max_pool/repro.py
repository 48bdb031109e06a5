# max_pool2d() picks the padding in a window of -inf, and its backward pass fails
import torch


def f(x):
    return torch.nn.functional.max_pool2d(x, 3, stride=2, padding=1)


x = torch.full((4, 5, 5), -torch.inf, requires_grad=True)
f(x).sum().backward()
torch.compile(f)(x).sum().backward()
