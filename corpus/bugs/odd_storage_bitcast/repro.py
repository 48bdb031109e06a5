# A write through a widening bitcast fails if the storage has an odd size
import torch


def program(x, y):  # x: float32[2] at offset 4; y: float32[1]
    x.view(torch.complex64).copy_(y)


def run(function):
    base0 = torch.arange(1.0, 38.0)
    y = torch.tensor([11.0], dtype=torch.float32)
    x = base0.as_strided((2,), (1,), 4)
    function(x, y)


run(program)
run(torch.compile(program, backend="aot_eager"))
