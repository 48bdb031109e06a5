"""diverge: call 7, line 12: output"""

import planted
import torch

model = torch.nn.Sequential(torch.nn.BatchNorm1d(2))
step = torch.compile(lambda x: model(x), backend=planted.spoils(lambda out: out.mean() > 0.5))
x = torch.arange(8.0).view(4, 2)
for _ in range(6):
    step(x)
model.eval()
step(x)
