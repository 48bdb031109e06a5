# map() over a list misses what is appended after a graph break
import torch

device = "cpu"

log = None  # set for each call


def program(x, v):  # x: float32[2]
    t0 = x + 1
    alias0 = [1, 2]
    source0 = map(abs, alias0)
    alias0.append(v.nonzero().shape[0])
    log.append(list(source0))
    return t0


def run(function):
    global log
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    v = torch.tensor([2, 0, -1, 3], device=device)
    log = []
    function(x, v)
    return repr(log)


expected = run(program)
actual = run(torch.compile(program, backend="eager"))
assert actual == expected, (actual, expected)
