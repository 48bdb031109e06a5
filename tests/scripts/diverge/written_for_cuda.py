"""A global tensor on CUDA, a variable set before the import, and the bug in the second function."""

import os

os.environ["TORCHINDUCTOR_MAX_FUSION_SIZE"] = "8"

import torch  # noqa: E402

assert torch.cuda.is_available()
table = torch.arange(1.0, 8.0).cuda()


@torch.compile
def fine(x):
    return x * 2


@torch.compile
def wrong(x):
    table.unfold(0, 3, 3).mul_(2)
    return x + table


wrong(fine(torch.ones(7, device="cuda:0")))
torch.cuda.synchronize()
