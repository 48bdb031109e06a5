# Assigning to an element of a float8 tensor promotes it with a mask
import torch


def f(x, y):
    before = x.clone()
    x[0] = y
    return before[1:]


x, y = (torch.ones(shape).to(torch.float8_e4m3fn) for shape in ((2,), ()))
f(x, y)
torch.compile(f)(x, y)
