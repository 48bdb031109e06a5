# With padded strides, the gradient of group_norm() reads the padding
import torch


def program(x, y):
    return torch.group_norm(y, 1, weight=x)


def run(function):
    x = torch.ones(1, device="cuda", requires_grad=True)
    y = torch.arange(11.0, 21.0, device="cuda").view(2, 1, 5)
    out = function(x, y)
    weights = torch.arange(10.0, device="cuda").view(2, 1, 5) % 3 + 1
    out.backward(weights)
    return x.grad


padding = {"padding_stride_threshold": 0, "padding_alignment_bytes": 32}
torch.testing.assert_close(run(torch.compile(program, options=padding)), run(program))
