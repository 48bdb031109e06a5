# Two equal calls of topk() return one tensor in a graph with a backward pass
import torch


def program(x, y):  # x: float32[2] with grad; y: float32[3]
    t0 = y.topk(3, dim=0)[0]
    t1 = y.topk(3, dim=0)[0]
    return t0, t1, x + 1


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32).requires_grad_()
    y = torch.arange(11.0, 14.0)
    out = function(x, y)
    sum(t.sum().real for t in out).backward()
    return torch._C._is_alias_of(out[1], out[0])


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager"))
assert actual == expected, (actual, expected)
