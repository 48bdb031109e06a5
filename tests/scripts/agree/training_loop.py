"""Dropout, batch norm, an optimizer, and many steps."""

import torch
from torch import nn

model = nn.Sequential(
    nn.Conv2d(2, 4, 3),
    nn.BatchNorm2d(4),
    nn.ReLU(),
    nn.Dropout(0.3),
    nn.Flatten(),
    nn.Linear(64, 3),
)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
compiled = torch.compile(model)
for _ in range(100):
    optimizer.zero_grad()
    nn.functional.cross_entropy(compiled(torch.randn(5, 2, 6, 6)), torch.arange(5) % 3).backward()
    optimizer.step()
assert model[1].num_batches_tracked == 100
