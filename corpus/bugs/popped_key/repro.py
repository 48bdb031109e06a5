# A dict that loses a key is not guarded on having it
import collections

import torch

log = None  # set for each call


def program(x, ordered):  # x: float32[1]
    log.append(ordered.popitem(last=True)[1])
    return x + 1


def run(function):
    global log
    x = torch.tensor([1.0], dtype=torch.float32)
    ordered = collections.OrderedDict(a=1, b=2)
    log = []
    function(x, ordered)
    x = torch.tensor([11.0], dtype=torch.float32)
    log = []
    function(x, ordered)


run(program)
run(torch.compile(program, backend="eager", dynamic=False))
