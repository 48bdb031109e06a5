"""diverge: call 70, line 8: output[0]: eager 140.0, compiled 141.0"""

import planted
import torch

double = torch.compile(lambda x: x * 2, backend=planted.spoils(lambda out: out[0] == 140))
for step in range(1, 72):
    double(torch.full((4,), float(step)))
