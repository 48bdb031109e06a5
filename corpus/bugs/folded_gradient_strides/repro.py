# Folding a zero gradient of a returned view breaks a stride check
import torch


def program(x):  # x: float32[2, 4] with grad
    t0 = x.unbind(1)[2]
    return t0, t0.round()


def run(function):
    x = torch.arange(1.0, 9.0).view(2, 4).requires_grad_()
    out = function(x)
    sum(t.sum().real for t in out).backward()


torch.set_num_threads(1)
run(program)
run(torch.compile(program))
