"""A gather from a one-row scatter_add target is fused with the scatter and reads stale zeros."""

import torch


def make_inputs(device):
    return (
        torch.arange(24, dtype=torch.float32, device=device).reshape(6, 4),
        torch.zeros(6, dtype=torch.int64, device=device),
    )


def program(rows, group):
    totals = rows.new_zeros(1, 4).scatter_add_(0, group[:, None].expand(6, 4), rows)
    return totals.index_select(0, group)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
