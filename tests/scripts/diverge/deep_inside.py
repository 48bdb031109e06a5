"""A temporary goes wrong in the middle of a model, and only the final output shows it."""

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, damaged):
        super().__init__()
        self.norm, self.up, self.down = nn.LayerNorm(15), nn.Linear(15, 30), nn.Linear(30, 15)
        self.damaged = damaged

    def forward(self, x):
        hidden = self.down(nn.functional.gelu(self.up(self.norm(x))))
        if self.damaged:
            hidden.unfold(1, 2, 2).mul_(0.5)
        return x + hidden


model = nn.Sequential(*(Block(damaged=index == 5) for index in range(10)))
with torch.no_grad():
    torch.compile(model)(torch.randn(4, 15))
