"""agree: 2 calls"""

import torch

model = torch.compile(torch.nn.Sequential(torch.nn.LazyLinear(3)), backend="aot_eager")
for _ in range(2):
    model(torch.ones(2, 5))
