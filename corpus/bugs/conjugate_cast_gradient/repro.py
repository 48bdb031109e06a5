# The backward pass from complex to real cannot take a conjugate gradient
import torch


def program(x):  # x: float32[2] with grad
    return x.to(torch.complex128).conj()


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.float32).requires_grad_()
    out = function(x)
    for i, t in enumerate([out]):
        if t.requires_grad:
            weights = (torch.arange(t.numel(), device=t.device) + i) % 3 + 1
            t.backward(weights.view(t.shape).to(t.dtype), retain_graph=True)


run(program)
run(torch.compile(program, backend="aot_eager", fullgraph=True))
