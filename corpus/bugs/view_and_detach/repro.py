# A returned view and its detach() are rebuilt on the wrong base
import torch


def program(x):  # x: float32[2, 1] with grad
    t0 = (x + 1)[:, 0]
    return t0, t0.detach()


def run(function):
    x = torch.tensor([[1.0], [2.0]], dtype=torch.float32).requires_grad_()
    out = function(x)
    sum(t.sum().real for t in out).backward()


run(program)
run(torch.compile(program, backend="aot_eager"))
