"""A decorated method, a `try` around the call, and a failed assertion at the end."""

import torch


class Halver:
    @torch.compile(dynamic=False)
    def run(self, x, *, factor):
        x.unfold(0, 2, 2).mul_(factor)
        return {"sum": x.sum(), "rest": [x.shape[0], None]}


try:
    result = Halver().run(torch.rand(5) + 1, factor=0.5)
except Exception as error:
    print(error)
raise AssertionError("the tail was overwritten")
