"""agree: the values differ only by rounding"""

# Numbers leave torch for Python, steer control flow and come back, and ties abound.

import torch


@torch.library.custom_op("scripts::twice", mutates_args=[])
def twice(x: torch.Tensor) -> torch.Tensor:
    return x * 2


twice.register_fake(torch.empty_like)


@torch.compile
def function(x):
    scale = (x / 3).half().float().sum().item()
    y = x * scale if x.sum() > 0 else x
    return (y / 7).floor(), twice(y).sort().indices, scale


function(torch.arange(64.0) % 5)
