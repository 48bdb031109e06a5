# A write to a slice of an unsigned 16- to 64-bit tensor fails in type promotion
import torch


def program(x):  # x: uint16[2]
    t0 = x[1:]
    t1 = t0.view(torch.int16)
    t0.fill_(1)
    t1.add_(1)


def run(function):
    x = torch.tensor([1, 2], dtype=torch.uint16)
    function(x)


torch.set_num_threads(1)
run(program)
run(torch.compile(program))
