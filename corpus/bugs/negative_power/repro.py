# With dynamic shapes, a negative float cannot be squared
import torch


def f(x, scale):
    return x * scale**2


torch.compile(f, backend="eager", dynamic=True)(torch.ones(2), -0.25)
