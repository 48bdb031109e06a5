"""agree: 2 calls"""

import torch


def remember(window, keys):
    window.add_(keys.exp())
    return window * 2


cache, keys = torch.ones(4), torch.full((2,), 3.0, requires_grad=True)
compiled = torch.compile(remember, backend="eager")
compiled(cache[:2], keys)
compiled(torch.ones(4)[::2], keys)
