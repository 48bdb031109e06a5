# copy.copy() of an object keeps the first call's set of attributes
import copy

import torch


class Box:
    pass


def f(x, box):
    return x + 1, copy.copy(box)


x, box, compiled = torch.ones(2), Box(), torch.compile(f, backend="eager")
box.size = 1
compiled(x, box)
box.spare = 7
actual = vars(compiled(x, box)[1])
assert actual == vars(box), actual
