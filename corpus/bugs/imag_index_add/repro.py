# index_add() on the imaginary part of an input writes to that input
import torch


def program(x, y, z):  # x: complex64[1]; y: int32[2]; z: float32[2]
    return x.imag.index_add(0, y, z)


def run(function):
    x = torch.tensor([complex(1.0, 2.0)], dtype=torch.complex64)
    y = torch.tensor([0, 0], dtype=torch.int32)
    z = torch.tensor([21.0, 22.0], dtype=torch.float32)
    function(x, y, z)
    return x


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
