# A complex view of a reshaped tensor is replayed on its base
import torch


def program(x):  # x: float32[2, 4]
    t0 = torch.view_as_complex(x.reshape((-1, 1, 2, 2, 2)))
    torch._dynamo.graph_break()
    return t0 + 1


def run(function):
    x = torch.arange(1.0, 9.0).view(2, 4)
    function(x)


run(program)
run(torch.compile(program, backend="eager"))
