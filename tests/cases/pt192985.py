"""torch.func.jvp inside the compiled call ignores a custom jvp."""

import torch


class Reverse(torch.autograd.Function):
    @staticmethod
    def forward(x):
        return x * 3

    @staticmethod
    def setup_context(ctx, inputs, output):
        pass

    @staticmethod
    def jvp(ctx, tangent):
        return -tangent


def program(x, direction):
    return torch.func.jvp(Reverse.apply, (x,), (direction,))[1]


y = torch.compile(program, fullgraph=True)(torch.arange(3.0), torch.ones(3))
