# Attention that is written by hand loses the value of masked scores
import torch


def program(q, k, v, mask):
    q, k, v = (one.permute(0, 2, 1, 3) for one in (q, k, v))
    scores = (q / 4) @ k.transpose(2, 3)
    masked = (mask == 0).view(2, 1, 1, 8).expand(2, 2, 8, 8)
    return torch.where(masked, torch.full((), 2, dtype=q.dtype), scores).softmax(-1) @ v


torch.manual_seed(0)
inputs = [torch.randn(2, 8, 2, 16, dtype=torch.float16) for _ in range(3)]
inputs.append(torch.ones(2, 8).tril(3))
torch.testing.assert_close(torch.compile(program)(*inputs), program(*inputs), rtol=0, atol=0.05)
