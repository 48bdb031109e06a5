# Iterating over a subclass of tuple goes through its __getitem__
import torch


class Row(tuple):
    def __getitem__(self, index):
        return super().__getitem__(index) + 1


def f(x, row):
    return x + sum(row)


x, row = torch.ones(2), Row((1, 2))
torch.testing.assert_close(torch.compile(f, backend="eager", dynamic=True)(x, row), f(x, row))
