"""On CPU an explicit fp16 round trip is dropped even when eager rounding is requested."""

import torch


def make_inputs(device):
    return (torch.arange(1, 25, device=device).reshape(4, 6) / 11,)


def program(x):
    rounded = x.half().float()
    return rounded, rounded.sum(1)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False, options={"emulate_precision_casts": True})(
    *make_inputs(device)
)
