"""diverge: output[2999, 2998]: eager 2.0, compiled 2.5"""

import planted
import torch


def near_the_end(out):
    out[-1, -2] += 0.5
    return out


torch.compile(lambda x: x * 2, backend=planted.always(near_the_end))(torch.ones(3000, 3000))
