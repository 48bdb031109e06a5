# copy() of a subclass of OrderedDict gives a plain dict
import collections

import torch


class Output(collections.OrderedDict):
    pass


def f(x):
    return Output(logits=x + 1).copy()


actual = torch.compile(f, backend="eager")(torch.ones(2))
assert type(actual) is Output, type(actual)
