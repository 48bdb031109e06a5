# A format specification on a symbolic int raises
import torch

log = None  # set for each call


def program(x, n, name):  # x: float32[2]
    log.append(f"{n:03d}{name!r:>5}")
    return x + 1


def run(function):
    global log
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    n = 2
    name = "a"
    log = []
    function(x, n, name)


run(program)
run(torch.compile(program, backend="eager", dynamic=True))
