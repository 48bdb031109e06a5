# A graph is reused although other inputs share a storage
import torch


def program(x, y, z):  # x: float32[4]; y: float32[4] at offset 2; z: float32[4] in the storage of y
    torch.add(y, y, out=x)
    z.add_(1)


def run(function):
    base0 = torch.arange(1.0, 7.0)
    x = torch.arange(11.0, 15.0)
    y = base0.as_strided((4,), (1,), 2)
    z = base0.as_strided((4,), (1,), 0)
    function(x, y, z)
    x = torch.arange(21.0, 25.0)
    y = torch.arange(31.0, 35.0)
    z = torch.arange(41.0, 45.0)
    function(x, y, z)


torch.set_num_threads(1)
run(program)
run(torch.compile(program, dynamic=False))
