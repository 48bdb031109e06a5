# round() of a symbolic float to 0 digits fails an assertion
import torch


def f(x):
    return x + 1, round((x.shape[0] / 4) % -1.5, 0)


torch.compile(f, dynamic=True)(torch.ones(3))
