# A view gets no gradient if a detached copy of its base is returned too
import torch


def program(x):  # x: float32[2, 2] with grad
    t0 = x + 1
    t1 = t0.detach()
    return t1, t0.transpose(0, 1)


def run(function):
    x = torch.arange(1.0, 5.0).view(2, 2).requires_grad_()
    out = function(x)
    sum(t.sum().real for t in out).backward()
    return x.grad


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
