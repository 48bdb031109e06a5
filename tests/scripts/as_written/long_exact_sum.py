"""diverge: eager 70001.0, compiled 70004.0"""

import planted
import torch


def count(x):
    return (x + 1).sum(0)


torch.compile(count, backend=planted.always(lambda out: out + 3))(torch.zeros(70001, 129))
