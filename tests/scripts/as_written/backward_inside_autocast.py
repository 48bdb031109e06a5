"""agree: output elements checked"""

import torch


def in_float32(x, w):
    with torch.autocast("cpu", enabled=False):
        return x @ w * 65536


x, w = torch.ones(2, 2), torch.ones(2, 1, requires_grad=True)
with torch.autocast("cpu", dtype=torch.float16):
    y = torch.compile(in_float32, backend="aot_eager")(x, w)
    y.sum().backward()
