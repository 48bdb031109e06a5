# bucketize() puts NaN into the first bucket
import torch


def program(x, y):  # x: float64[1]; y: float32[2]
    return torch.bucketize(y, x)


def run(function):
    x = torch.tensor([1.0], dtype=torch.float64, device="cuda")
    y = (
        torch.frombuffer(bytearray.fromhex("0000807f0000c07f"), dtype=torch.float32)
        .view((2,))
        .to("cuda", copy=True)
    )
    return function(x, y)


expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
