"""diverge: stats.last[0]: eager 3.0, compiled 4.0"""

import planted
import torch


class Stats:
    __slots__ = ("last",)


def record(x):
    stats.last = x * 3


stats = Stats()
torch.compile(record, backend=planted.always(lambda out: out + 1))(torch.ones(2))
