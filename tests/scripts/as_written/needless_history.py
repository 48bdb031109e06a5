"""diverge: output.requires_grad: eager False, compiled True"""

import planted
import torch

weight = torch.ones(2, requires_grad=True)
backend = planted.always(lambda out: out + 0 * weight)
torch.compile(lambda w: w.detach() * 2, backend=backend)(weight)
