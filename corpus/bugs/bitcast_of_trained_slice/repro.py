# A returned bitcast of a slice that requires grad is rebuilt on the whole tensor
import torch


def program(x):  # x: complex64[2] with grad
    t0 = (x + 1)[1:]
    return t0, t0.view(torch.float64)


def run(function):
    x = torch.tensor([complex(1.0, 2.0), complex(3.0, 4.0)], dtype=torch.complex64).requires_grad_()
    out = function(x)
    sum(t.sum().real for t in out).backward()


run(program)
run(torch.compile(program, backend="aot_eager"))
