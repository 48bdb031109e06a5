# Constant folding leaves a conjugate gradient that a bitcast cannot take
import torch


def program(x, y):  # x: float32[2, 8]; y: float32[8, 8] with grad
    t0 = torch.view_as_complex(torch.nn.functional.linear(x, y).reshape((-1, 2, 1, 4, 2)))
    t1 = t0 + 1
    return t1, t0.mH


def run(function):
    x = torch.arange(1.0, 17.0).view(2, 8)
    y = torch.arange(11.0, 75.0).view(8, 8).requires_grad_()
    out = function(x, y)
    sum(t.sum().real for t in out).backward()


torch.set_num_threads(1)
run(program)
run(torch.compile(program))
