# del of an empty slot raises no AttributeError
import torch


class Slotted:
    __slots__ = ("size", "spare")

    def __init__(self, size):
        self.size = size


log = None  # set for each call


def program(x, slotted):  # x: float32[2]
    t0 = x + 1
    try:
        del slotted.spare
    except (ArithmeticError, AttributeError, LookupError, StopIteration, ValueError) as error:
        log.append(type(error).__name__)
    return t0


def run(function):
    global log
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    slotted = Slotted(1)
    log = []
    function(x, slotted)
    return repr(log)


expected = run(program)
actual = run(torch.compile(program, backend="eager"))
assert actual == expected, (actual, expected)
