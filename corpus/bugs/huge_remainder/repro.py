# A vectorised remainder lies outside its divisor when the quotient is huge
import torch


def program(x, y):
    return x % y


x, y = torch.full((32,), torch.finfo(torch.float32).max), torch.full((32,), 6.75)
actual = torch.compile(program)(x, y)
assert (actual < y).all(), actual
