"""agree: 4 calls"""

import collections
import dataclasses
import random

import numpy
import torch


class Strict(dict):
    def __getitem__(self, key):
        return dict.__getitem__(self, key.lower())


@dataclasses.dataclass
class Result:
    value: torch.Tensor
    label: str


class Counter:
    total = 0


recent, seen, table = collections.deque(maxlen=2), set(), Strict(Scale=2)
array, own = numpy.zeros(2), random.Random(0)


@torch.compile(backend="aot_eager")
def step(x, name):
    global last
    Counter.total += 1
    last = name
    recent.append(x + Counter.total)
    seen.add(name)
    dict.__setitem__(table, name, 0.5)
    array[0] += 1
    return Result(x * len(seen) + own.random(), name)


for name in "abca":
    step(torch.ones(2), name)
assert (Counter.total, last, len(recent), len(table), array[0]) == (4, "a", 2, 4, 4)
