# __getattribute__ is applied twice to a value that is appended to a list
import torch


class Watched:
    def __init__(self, size):
        self.size = size

    def __getattribute__(self, key):
        value = super().__getattribute__(key)
        return value + 1 if key == "size" else value


log = []


def f(x):
    log.append(Watched(2).size)
    return x + 1


torch.compile(f, backend="eager")(torch.ones(2))
assert log == [3], log
