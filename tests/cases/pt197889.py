"""A float argument that changes on every call goes stale from the third call on. Needs the graph caches on."""

import torch


def program(x, delta):
    return torch.nn.functional.huber_loss(
        x * delta, torch.zeros_like(x), reduction="none", delta=delta + 0.25
    )


compiled = torch.compile(program)
x = torch.tensor([4.0, 8.0])
ys = [compiled(x, delta) for delta in (0.5, 1.5, 2.5, 3.5)]
