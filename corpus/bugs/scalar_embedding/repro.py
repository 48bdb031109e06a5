# The backward pass of embedding() with a 0-dim index and scale_grad_by_freq does not compile
import torch


def program(x, y):  # x: int32[]; y: float32[2, 1] with grad
    return torch.nn.functional.embedding(x, y, scale_grad_by_freq=True)


def run(function):
    x = torch.tensor(1, dtype=torch.int32, device="cuda")
    y = torch.tensor([[11.0], [12.0]], dtype=torch.float32, device="cuda").requires_grad_()
    out = function(x, y)
    for i, t in enumerate([out]):
        if t.requires_grad:
            weights = (torch.arange(t.numel(), device=t.device) + i) % 3 + 1
            t.backward(weights.view(t.shape).to(t.dtype), retain_graph=True)


run(program)
run(torch.compile(program, backend="aot_eager_decomp_partition", fullgraph=True))
