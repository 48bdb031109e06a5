# index_add_() through a transposed view does not compile
import torch


def program(x, y, z):  # x: int32[4]; y: float32[2, 2, 4, 4]; z: float32[2, 2, 8]
    z.view((-1, 2, 2, 4)).transpose(1, 2).index_add_(-2, x, y)


def run(function):
    x = (torch.arange(0, 4) % 2 + 0).to(torch.int32)
    y = torch.arange(11.0, 75.0).view(2, 2, 4, 4)
    z = torch.arange(21.0, 53.0).view(2, 2, 8)
    function(x, y, z)


run(program)
run(torch.compile(program, backend="aot_eager"))
