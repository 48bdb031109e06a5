"""Without fallback_random, the same seed gives other random numbers than eager. That is by design."""

import torch


def program(x):
    return x + torch.rand(8)


torch.manual_seed(0)
y = torch.compile(program)(torch.zeros(8))
