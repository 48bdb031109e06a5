# An index past the end of a shape cannot be caught
import torch

device = "cpu"

log = None  # set for each call


def program(x, v):  # x: int32[]
    t0 = x + 1
    try:
        log.append(v.shape[2])
    except (ArithmeticError, AttributeError, LookupError, StopIteration, ValueError) as error:
        log.append(type(error).__name__)
    return t0


def run(function):
    global log
    x = torch.tensor(1, dtype=torch.int32)
    v = torch.tensor([2, 0, -1, 3], device=device)
    log = []
    function(x, v)


run(program)
run(torch.compile(program, backend="eager"))
