# Attention that is written by hand loses the value of masked scores
import torch

DEVICE = "cuda"


def program(
    x0, x1, x2, x3
):  # x0: bfloat16[1, 2, 2, 2]; x1: bfloat16[1, 2, 2, 2]; x2: bfloat16[1, 2, 2, 2]; x3: bool[1, 1, 2, 2]
    t0 = x0.permute((0, 2, 1, 3))
    t1 = x1.permute((0, 2, 1, 3))
    t2 = x2.permute((0, 2, 1, 3))
    t3 = t0 @ t1.transpose(2, 3)
    t4 = t3 / torch.full((), 2, dtype=torch.bfloat16, device=DEVICE)
    t5 = torch.where(x3, t4, torch.full((), 2, dtype=torch.bfloat16, device=DEVICE))
    return t5.softmax(-1) @ t2


def run(function):
    x0 = torch.arange(1.0, 9.0, dtype=torch.bfloat16, device="cuda").view(1, 2, 2, 2)
    x1 = torch.tensor(
        [[[[-2.5, -0.0], [-1.5, -0.5]], [[-3.0, 3.3895314e38], [-0.0, -1.0]]]],
        dtype=torch.bfloat16,
        device="cuda",
    )
    x2 = torch.arange(21.0, 29.0, dtype=torch.bfloat16, device="cuda").view(1, 2, 2, 2)
    x3 = torch.tensor([[[[True, False], [True, False]]]], dtype=torch.bool, device="cuda")
    return function(x0, x1, x2, x3)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
