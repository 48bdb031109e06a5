# bfloat16 operands overflow if their product or difference is cast to float16
import torch


def program(x, y):  # x: bfloat16[2]; y: bfloat16[2]
    return (y * x).to(torch.float16)


def run(function):
    x = torch.tensor([2.0, -3.3895314e38], dtype=torch.bfloat16, device="cuda")
    y = torch.tensor([0.0, 0.0], dtype=torch.bfloat16, device="cuda")
    return function(x, y)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
