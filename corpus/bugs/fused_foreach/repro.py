# Loop reordering fails on a fused foreach op
import torch


def program(x, y):  # x: bfloat16[2]; y: float32[2]
    t0 = y + x
    torch._foreach_mul_([t0], [t0])
    t1 = x + 1
    return t1, t0 + 1


def run(function):
    x = torch.tensor([1.0, 2.0], dtype=torch.bfloat16, device="cuda")
    y = torch.tensor([11.0, 12.0], dtype=torch.float32, device="cuda")
    function(x, y)


run(program)
run(torch.compile(program))
