"""agree: fallback_random=True"""

import torch

x = torch.randn(64, requires_grad=True)
step = torch.compile(lambda x: torch.nn.functional.dropout(x.tanh(), 0.25))
for _ in range(3):
    step(x).sum().backward()
