# An integer remainder under a mask raises ZeroDivisionError without a zero
import torch


def f(x, y):
    last = (x % y)[1:]
    return last.add_(1)


x, y = torch.tensor([1, 2], dtype=torch.int32), torch.tensor([3, 4], dtype=torch.int32)
torch.testing.assert_close(torch.compile(f)(x, y), f(x, y))
