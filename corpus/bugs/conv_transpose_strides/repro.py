# The backward pass of conv_transpose2d() on a channels-last input fails a stride check
import torch


def program(
    x, y
):  # x: float32[2, 2, 2, 2] with grad with strides (8, 1, 4, 2); y: float32[2, 1, 2, 2]
    return torch.nn.functional.conv_transpose2d(x, y)


def run(function):
    base0 = torch.arange(1.0, 17.0, device="cuda")
    y = torch.arange(11.0, 19.0, device="cuda").view(2, 1, 2, 2)
    x = base0.as_strided((2, 2, 2, 2), (8, 1, 4, 2), 0).requires_grad_()
    out = function(x, y)
    for i, t in enumerate([out]):
        if t.requires_grad:
            weights = (torch.arange(t.numel(), device=t.device) + i) % 3 + 1
            t.backward(weights.view(t.shape).to(t.dtype), retain_graph=True)


torch.backends.cudnn.allow_tf32 = False
run(program)
run(torch.compile(program, fullgraph=True))
