# A returned as_strided() that overlaps itself gets a wrong gradient
import torch


def program(x):  # x: float32[17] with grad
    return (x + 1).as_strided((5, 3), (2, 2))


def run(function):
    x = torch.arange(1.0, 18.0).requires_grad_()
    out = function(x)
    for i, t in enumerate([out]):
        if t.requires_grad:
            weights = (torch.arange(t.numel(), device=t.device) + i) % 3 + 1
            t.backward(weights.view(t.shape).to(t.dtype), retain_graph=True)
    return x.grad


expected = run(program)
actual = run(torch.compile(program, backend="aot_eager", fullgraph=True))
torch.testing.assert_close(actual, expected)
