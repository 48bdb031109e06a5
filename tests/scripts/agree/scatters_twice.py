"""Two different values go to one place, and either may win."""

import torch


@torch.compile
def function(x, index, values):
    x[index, index] = values
    return x


function(torch.zeros(4, 4), torch.tensor([1, 1, 2]), torch.tensor([1.0, 2.0, 3.0]))
