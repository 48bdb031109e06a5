"""diverge: output[0]: eager 2.0, compiled 3.0"""

import planted
import torch


@torch.library.custom_op("planted::whole_numbers", mutates_args=[])
def whole_numbers(x: torch.Tensor) -> torch.Tensor:
    assert torch.equal(x, x.round())
    return x.clone()


whole_numbers.register_fake(torch.empty_like)
adds_one = planted.always(lambda out: out + 1)
torch.compile(lambda x: whole_numbers(x.sqrt()), backend=adds_one)(torch.full((2,), 4.0))
