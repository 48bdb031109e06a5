# With dynamic shapes, a write to a view from before a graph break raises
import torch


def program(x):  # x: float32[2, 2]
    t0 = x + 1
    t1 = t0.flatten()
    torch._dynamo.graph_break()
    t1.add_(1)
    return t0


def run(function):
    x = torch.arange(1.0, 5.0).view(2, 2)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program, dynamic=True))
