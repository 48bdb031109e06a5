# A returned view of inputs that share a storage is rebuilt on their base
import torch


def program(x, y):  # x: float32[2]; y: float32[1] in the storage of x
    x.add_(1)
    return y.view(torch.float32)


def run(function):
    base = torch.tensor([1.0, 2.0], dtype=torch.float32)
    x = base.as_strided((2,), (1,), 0)
    y = base.as_strided((1,), (1,), 0)
    function(x, y)


run(program)
run(torch.compile(program, backend="aot_eager"))
