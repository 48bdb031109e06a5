# A fused avg_pool1d() whose window is larger than its input loses its mask
import torch


def f(x):
    rows = torch.nn.functional.avg_pool2d(x, (2, 1)).sum(0).transpose(0, 1)
    return torch.nn.functional.avg_pool1d(rows, 5, ceil_mode=True)


x = torch.arange(1.0, 5.0, device="cuda").view(1, 2, 2)
torch.testing.assert_close(torch.compile(f)(x), f(x))
