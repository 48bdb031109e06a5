# Attention that is written by hand loses its scale
import torch


def program(q, k, v):
    q, k, v = (one.permute(0, 2, 1, 3) for one in (q, k, v))
    return ((q @ k.transpose(-2, -1)) / 2).softmax(-1) @ v


torch.manual_seed(0)
q, k, v = (torch.randn(2, 8, 2, 16, dtype=torch.float16) for _ in range(3))
torch.testing.assert_close(torch.compile(program)(q, k, v), program(q, k, v), rtol=0, atol=0.05)
