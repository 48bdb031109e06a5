"""inconclusive: the code asks whether it is being compiled"""

import torch

cache = {}


@torch.compile(backend="eager")
def step(x):
    if not torch.compiler.is_compiling():
        cache["x"] = x
    return x + 1


step(torch.ones(2))
