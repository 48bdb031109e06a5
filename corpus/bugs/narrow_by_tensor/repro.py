# narrow() with a tensor as its start does not compile
import torch


def program(x, y):  # x: float32[4]; y: int32[]
    return torch.ops.aten.narrow.Tensor(x, -1, y, 2)


def run(function):
    x = torch.arange(1.0, 5.0)
    y = torch.tensor(2, dtype=torch.int32)
    function(x, y)


run(program)
run(torch.compile(program, backend="eager", fullgraph=True))
