# vars() of an object that was just made is empty
import torch


class Box:
    def __init__(self, size):
        self.size = size


def f(x):
    return x + 1, vars(Box(2))


actual = torch.compile(f, backend="eager")(torch.ones(2))[1]
assert actual == {"size": 2}, actual
