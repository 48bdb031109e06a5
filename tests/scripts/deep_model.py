"""So deep that in bfloat16 its own results would hide a fault in one op."""

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, activation):
        super().__init__()
        self.norm, self.activation = nn.LayerNorm(32), activation
        self.up, self.down = nn.Linear(32, 64), nn.Linear(64, 32)

    def forward(self, x):
        hidden = self.activation(self.up(self.norm(x)))
        update = self.down(hidden)
        update += x
        return update


blocks = [Block(nn.Tanh() if i == 7 else nn.GELU() if i > 2 else nn.ReLU(True)) for i in range(12)]
blocks[:3] = [block.requires_grad_(False) for block in blocks[:3]]
model = torch.compile(nn.Sequential(*blocks).bfloat16())
model(torch.randn(8, 16, 32, dtype=torch.bfloat16))
