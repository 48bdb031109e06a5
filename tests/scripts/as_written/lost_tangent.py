"""diverge: the tangent of output: eager a tensor on cpu, compiled none"""

import planted
import torch
from torch.autograd import forward_ad

with forward_ad.dual_level():
    dual = torch.compile(
        lambda x: forward_ad.make_dual(x * 2, x), backend=planted.always(torch.detach)
    )
    dual(torch.ones(3))
