"""diverge: self.weight.grad[69999,"""

import planted
import torch

table = torch.nn.Embedding(70_000, 128)
twice_the_slope = planted.always(lambda out: 2 * out - out.detach())
torch.compile(table, backend=twice_the_slope)(torch.tensor([69_999]))
