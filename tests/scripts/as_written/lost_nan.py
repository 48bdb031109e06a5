"""diverge: output[0]: eager nan, compiled 0.0"""

import planted
import torch


def scaled(x):
    return x.cumprod(0) * x[1].item()


hides_nan = planted.spoils(lambda out: out.dim() == 1, torch.nan_to_num)
torch.compile(scaled, backend=hides_nan)(torch.tensor([torch.nan, 2.0]))
