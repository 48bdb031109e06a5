"""The result of a dual input comes back without its forward-mode tangent."""

import torch
from torch.autograd import forward_ad


def program(x):
    return x * x + 1


with forward_ad.dual_level():
    dual = forward_ad.make_dual(torch.arange(1.0, 4.0), torch.ones(3))
    y, tangent = forward_ad.unpack_dual(torch.compile(program)(dual))
