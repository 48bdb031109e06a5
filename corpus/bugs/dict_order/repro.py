# list() of a dict keeps the order of the first call's keys
import torch

log = None  # set for each call


def program(x, table):  # x: float32[1]
    t0 = x + 1
    log.append(list(table))
    return t0


def run(function):
    global log
    x = torch.tensor([1.0], dtype=torch.float32)
    table = {"a": 1, "b": 2}
    log = []
    function(x, table)
    x = torch.tensor([11.0], dtype=torch.float32)
    table = {"b": 2, "a": 1}
    log = []
    function(x, table)
    return repr(log)


expected = run(program)
actual = run(torch.compile(program, backend="eager", dynamic=False))
assert actual == expected, (actual, expected)
