"""diverge: the call before's output: eager kept, compiled overwritten"""

import planted
import torch

kept = torch.empty(2)
double = torch.compile(lambda x: x * 2, backend=planted.always(lambda out: kept.copy_(out)))
results = [double(torch.full((2,), value)) for value in (1.0, 2.0)]
