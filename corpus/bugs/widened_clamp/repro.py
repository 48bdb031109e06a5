# Scalar C++ widens 8- and 16-bit integers, and then finds no minimum or maximum for them
import torch


def program(x, y):  # x: int8[]; y: bool[1, 1]
    t0 = x.reshape((-1, 1))
    t0.abs_()
    t0.clamp_(3, 10)
    t1 = torch.cat([t0, t0, t0], 1)
    t0[y] = 0.1
    t0.sub_(15)
    return t1


def run(function):
    x = torch.tensor(1, dtype=torch.int8)
    y = torch.tensor([[True]], dtype=torch.bool)
    function(x, y)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))
