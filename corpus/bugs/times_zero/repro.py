# Multiplying by zero drops NaN and infinity
import torch


def program(x):  # x: float32[1]
    return x * 0


def run(function):
    x = (
        torch.frombuffer(bytearray.fromhex("0000c07f"), dtype=torch.float32)
        .view((1,))
        .to("cuda", copy=True)
    )
    return function(x)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected, equal_nan=True)
